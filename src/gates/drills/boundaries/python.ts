import type { Drill } from "../drill";
import { sampleOf } from "./sample";

const CART = "src/shop/_cart.py";
const INIT = "src/shop/__init__.py";
const RATE = "@dataclass\nclass Rate:\n    percent: int\n";

const { drill, edit } = sampleOf("Python", {
  "pyproject.toml":
    '[project]\nname = "shop"\ndependencies = ["PyYAML>=6", "python-dotenv", "odd-name"]\n',
  "requirements-dev.txt": "pytest==8.0\n",
  [INIT]: 'from ._cart import *\nfrom .tax import tax\n__all__ = ["Cart", "total", "tax"]\n',
  [CART]: `import oddity
def total(prices, currency: str = "EUR"): ...
def helper(): ...
class Cart:
    def add(self, sku): ...
`,
  "src/shop/tax.py": "def tax(net): ...\ndef rate(): ...\n",
  "src/shop/cli.py": 'parser.add_argument("-q", "--quiet")\nparser.add_argument("--port")\n',
});

const imports = (text: string): Drill["change"] => ({ "src/shop/a.py": text });

export const pythonDrills: Drill[] = [
  drill("a new package", /^red package:src\/mail /, {
    "src/mail/pyproject.toml": '[project]\nname = "mail"\n',
  }),
  drill("a new dependency, imported by another name", /^red dependency:pillow [^\n]*$/, {
    ...edit("pyproject.toml", '"odd-name"', '"odd-name", "Pillow[xmp]>=10"'),
    ...imports("from PIL import Image\nImage.init()\n"),
  }),
  drill("a new line of requirements", /^red dependency:freezegun /, {
    "requirements-dev.txt": "pytest==8.0\r\n\r\nfreezegun  # clocks\r\n",
  }),
  drill("a new requirement under a comment that says via", /^red dependency:freezegun /, {
    "requirements-dev.txt": "# Install via pip.\npytest==8.0\nfreezegun\n",
  }),
  drill(
    "a new requirement in setup.py",
    /^red dependency:rich [^\n]*$/,
    { "setup.py": 'setup(name="shop", install_requires=["six", "rich>=13"])\n' },
    { "setup.py": 'setup(name="shop", install_requires=["six"])\n' },
  ),
  drill(
    "an undeclared import",
    /^red dependency:requests /,
    imports("def a():\n    import requests.auth\n"),
  ),
  drill(
    "an optional import",
    /^yellow dependency:ujson /,
    imports("try:\n    import ujson\nexcept ImportError:\n    pass\n"),
  ),
  drill(
    "imports that are standard, its own, declared or already in use",
    null,
    imports(
      "import os.path, tomllib, yaml, dotenv, pytest, oddity, shop.tax\nfrom . import tax\nx = 1\n",
    ),
  ),
  drill(
    "a function removed behind a star",
    /^red interface:src\/shop\/_cart.py#total /,
    edit(CART, "def total", "def _total"),
  ),
  drill(
    "a name taken from __all__",
    /^red interface:src\/shop\/__init__.py#tax /,
    edit(INIT, ', "tax"]', "]"),
  ),
  drill(
    "a renamed parameter",
    /^red .*#total .*no longer takes currency/,
    edit(CART, "currency", "unit"),
  ),
  drill("a parameter made keyword-only", /^red .*#total /, edit(CART, "prices, ", "prices, *, ")),
  drill("a method made async", /^red .*#Cart.add .*async/, edit(CART, "def add", "async def add")),
  drill(
    "a function removed from a module that is not gathered",
    /^yellow interface:src\/shop\/tax.py#rate /,
    edit("src/shop/tax.py", "def rate(): ...\n", ""),
  ),
  drill(
    "a break in a package that setup.cfg calls private",
    /^yellow interface:[^\n]*$/,
    edit(CART, "def total", "def _total"),
    {
      "pyproject.toml": "",
      "setup.cfg": "[metadata]\nname = shop\nclassifiers =\n  Private :: Do Not Upload\n",
    },
  ),
  drill(
    "a dataclass's new fields, one without a default",
    /^yellow interface:src\/shop\/tax.py#Rate.land [^\n]*$/,
    { "src/shop/tax.py": `${RATE}    land: str\n    note: str = ""\n` },
    { "src/shop/tax.py": RATE },
  ),
  drill(
    "a new parameter in a program's own commands",
    /^yellow interface:src\/shop\/run\/__init__.py#run [^\n]*$/,
    { "src/shop/run/__init__.py": "def run(force): ...\n" },
    {
      "pyproject.toml": '[project]\nname = "shop"\nscripts = { shop = "shop.run:run" }\n',
      "src/shop/run/__init__.py": "def run(): ...\n",
    },
  ),
  drill("requirements with a byte order mark and bare returns", /^red dependency:freezegun /, {
    "requirements-dev.txt": "\uFEFFfreezegun\rpytest==8.0\r",
  }),
  drill(
    "an option that becomes required",
    /^red interface:src\/shop\/cli.py#--port /,
    edit("src/shop/cli.py", '"--port"', '"--port", required=True'),
  ),
  drill(
    "a wider type, a new keyword, and an unlisted helper removed",
    null,
    edit(
      CART,
      'str = "EUR"): ...\ndef helper(): ...',
      "Optional[str] = None, *, exact=False): ...",
    ),
  ),
  drill(
    "an import in a file that tests only read",
    null,
    { "tests/data/a.py": "import pandas\n" },
    { "tests/a.txt": "a\n" },
  ),
  drill(
    "a facade",
    /^yellow facade:src\/shop\/a.py /,
    imports('"""Old name."""\nfrom .tax import tax\n'),
  ),
  drill("a subpackage that gathers its parts", null, {
    "src/shop/mail/__init__.py": "from .send import send\n",
    "src/shop/mail/send.py": "def send(): ...\n",
  }),
];
