import type { Drill } from "../drill";
import { sampleOf } from "./sample";

const TOTAL = "func Total(prices []int, currency string) int { return 0 }\n";
const CART = "cart/cart.go";

const { drill, edit } = sampleOf("Go", {
  "go.mod": "module example.com/shop\n\nrequire (\n\tgopkg.in/yaml.v3 v3.0.0\n)\n",
  [CART]: `package cart\n\ntype Cart struct {\n\tOwner string\n\tcount int\n}\n\nfunc (c *Cart) Add(sku string) {}\n${TOTAL}`,
  "internal/tax/tax.go": "package tax\n\nfunc Rate() int { return 1 }\n",
  "cmd/shop/main.go": 'package main\n\nimport "flag"\n\nvar port = flag.Int("port", 80, "")\n',
});

const file = (code: string): Drill["change"] => ({ "cart/a.go": `package cart\n\n${code}\n` });

export const goDrills: Drill[] = [
  drill("a new module", /^red package:cart\/mail /, {
    "cart/mail/go.mod": "module example.com/mail\n",
  }),
  drill("a new requirement and its import", /^red dependency:github.com\/google\/uuid [^\n]*$/, {
    ...edit(
      "go.mod",
      ")",
      "\tgithub.com/google/uuid v1.6.0\n\tgolang.org/x/sys v0.1.0 // indirect\n)",
    ),
    "cart/a.go": 'package cart\n\nimport "github.com/google/uuid"\n',
  }),
  drill("an import that is marked as indirect", /^red dependency:golang.org\/x\/sys /, {
    ...edit("go.mod", ")", "\tgolang.org/x/sys v0.1.0 // indirect\n)"),
    "cart/a.go": 'package cart\n\nimport "golang.org/x/sys/unix"\n',
  }),
  drill(
    "a new tool",
    /^red dependency:golang.org\/x\/tools [^\n]*$/,
    edit(
      "go.mod",
      ")",
      "\tgolang.org/x/tools v0.1.0 // indirect\n)\ntool golang.org/x/tools/cmd/stringer",
    ),
  ),
  drill("an empty block of requirements", null, edit("go.mod", "require", "require ()\nrequire")),
  drill("imports that are standard, its own or declared", null, {
    "cart/a.go":
      'package cart\n\nimport (\n\t"net/http"\n\t"example.com/shop/internal/tax"\n\t"gopkg.in/yaml.v3"\n)\n',
  }),
  drill("a function removed", /^red interface:cart\/cart.go#Total /, edit(CART, TOTAL, "")),
  drill("a second result", /^red .*#Total .*returns/, edit(CART, ") int {", ") (int, error) {")),
  drill(
    "a method's new parameter",
    /^red .*#Cart.Add /,
    edit(CART, "sku string", "sku, note string"),
  ),
  drill("a field made private", /^red .*#Cart.Owner /, edit(CART, "Owner", "owner")),
  drill(
    "a renamed flag",
    /^red interface:cmd\/shop\/main.go#--port /,
    edit("cmd/shop/main.go", '"port"', '"listen"'),
  ),
  drill("a function moved to another file, with variadic options", null, {
    ...edit(CART, TOTAL, ""),
    "cart/total.go":
      "package cart\n\nfunc Total(all []int, unit string, more ...int) (sum int) { return }\n",
  }),
  drill(
    "an edit beside a function whose parameters have no names",
    null,
    { "cart/a.go": "package cart\n\nconst A = 1\n\nfunc Skip(_ int, _ int) {}\n" },
    { "cart/a.go": "package cart\n\nfunc Skip(_ int, _ int) {}\n" },
  ),
  drill(
    "variadic arguments made a slice",
    /^red interface:cart\/a.go#Sum /,
    file("func Sum(all []int) {}"),
    file("func Sum(all ...int) {}"),
  ),
  drill(
    "a new method of an interface",
    /^yellow interface:cart\/a.go#Store.Save /,
    file("type Store interface { Load(); Save() }"),
    file("type Store interface { Load() }"),
  ),
  drill(
    "a new method of an interface that nobody else can implement",
    null,
    file("type Store interface { own(); Save() }"),
    file("type Store interface { own() }"),
  ),
  drill("an internal function removed", null, { "internal/tax/tax.go": "package tax\n" }),
  drill(
    "a function removed from an internal module",
    null,
    { "internal/tax/tax.go": "package tax\n" },
    { "internal/tax/go.mod": "module example.com/shop/internal/tax\n" },
  ),
  drill("a facade", /^yellow facade:cart\/old\/old.go /, {
    "cart/old/old.go":
      'package old\n\nimport "example.com/shop/cart"\n\ntype Cart = cart.Cart\n\nvar Total = cart.Total\n',
  }),
];
