import { sampleOf } from "./boundaries-sample";
import type { Drill } from "./drill";

const TOTAL = "func Total(prices []int, currency string) int { return 0 }\n";
const GO_CART = "cart/cart.go";

const go = sampleOf("Go", {
  "go.mod": "module example.com/shop\n\nrequire (\n\tgopkg.in/yaml.v3 v3.0.0\n)\n",
  [GO_CART]: `package cart\n\ntype Cart struct {\n\tOwner string\n\tcount int\n}\n\nfunc (c *Cart) Add(sku string) {}\n${TOTAL}`,
  "internal/tax/tax.go": "package tax\n\nfunc Rate() int { return 1 }\n",
  "cmd/shop/main.go": 'package main\n\nimport "flag"\n\nvar port = flag.Int("port", 80, "")\n',
});

export const goDrills: Drill[] = [
  go.drill("a new module", /^red package:cart\/mail /, {
    "cart/mail/go.mod": "module example.com/mail\n",
  }),
  go.drill("a new requirement and its import", /^red dependency:github.com\/google\/uuid [^\n]*$/, {
    ...go.edit(
      "go.mod",
      ")",
      "\tgithub.com/google/uuid v1.6.0\n\tgolang.org/x/sys v0.1.0 // indirect\n)",
    ),
    "cart/a.go": 'package cart\n\nimport "github.com/google/uuid"\n',
  }),
  go.drill("an import that is marked as indirect", /^red dependency:golang.org\/x\/sys /, {
    ...go.edit("go.mod", ")", "\tgolang.org/x/sys v0.1.0 // indirect\n)"),
    "cart/a.go": 'package cart\n\nimport "golang.org/x/sys/unix"\n',
  }),
  go.drill("imports that are standard, its own or declared", null, {
    "cart/a.go":
      'package cart\n\nimport (\n\t"net/http"\n\t"example.com/shop/internal/tax"\n\t"gopkg.in/yaml.v3"\n)\n',
  }),
  go.drill(
    "a function removed",
    /^red interface:cart\/cart.go#Total /,
    go.edit(GO_CART, TOTAL, ""),
  ),
  go.drill(
    "a second result",
    /^red .*#Total .*returns/,
    go.edit(GO_CART, ") int {", ") (int, error) {"),
  ),
  go.drill(
    "a method's new parameter",
    /^red .*#Cart.Add /,
    go.edit(GO_CART, "sku string", "sku, note string"),
  ),
  go.drill("a field made private", /^red .*#Cart.Owner /, go.edit(GO_CART, "Owner", "owner")),
  go.drill(
    "a renamed flag",
    /^red interface:cmd\/shop\/main.go#--port /,
    go.edit("cmd/shop/main.go", '"port"', '"listen"'),
  ),
  go.drill("a function moved to another file, with variadic options", null, {
    ...go.edit(GO_CART, TOTAL, ""),
    "cart/total.go":
      "package cart\n\nfunc Total(all []int, unit string, more ...int) (sum int) { return }\n",
  }),
  go.drill(
    "an edit beside a function whose parameters have no names",
    null,
    { "cart/a.go": "package cart\n\nconst A = 1\n\nfunc Skip(_ int, _ int) {}\n" },
    { "cart/a.go": "package cart\n\nfunc Skip(_ int, _ int) {}\n" },
  ),
  go.drill("an internal function removed", null, { "internal/tax/tax.go": "package tax\n" }),
  go.drill("a facade", /^yellow facade:cart\/old\/old.go /, {
    "cart/old/old.go":
      'package old\n\nimport "example.com/shop/cart"\n\ntype Cart = cart.Cart\n\nvar Total = cart.Total\n',
  }),
];

const LIB = "src/lib.rs";
const RUST_CART = "src/cart.rs";
const CLEAR = "impl Cart { pub fn clear(&mut self) {} }\n";

const rust = sampleOf("Rust", {
  "Cargo.toml": '[package]\nname = "shop"\n\n[dependencies]\nserde-json = "1.0"\n',
  [LIB]: "mod cart;\nmod more;\npub use cart::{Cart, Size};\nwith_tax! { pub mod tax; }\n",
  [RUST_CART]: `pub struct Cart { pub owner: String }
pub enum Size { Small, Large }
pub fn helper() {}
impl Cart { pub fn add(&mut self, sku: &str) {} }
`,
  "src/more.rs": CLEAR,
  "src/tax/mod.rs": "pub fn rate<'a>(land: &'a str) -> u8 { 1 }\n",
  "src/main.rs": "struct Args {\n  #[arg(short, long)]\n  dry_run: bool,\n}\n",
});

export const rustDrills: Drill[] = [
  rust.drill("a new crate", /^red package:crates\/mail [^\n]*$/, {
    "crates/mail/Cargo.toml": '[package]\nname = "mail"\n',
  }),
  rust.drill("a new dependency for one target, and its use", /^red dependency:tokio-util [^\n]*$/, {
    ...rust.edit(
      "Cargo.toml",
      "[dep",
      "[target.'cfg(unix)'.dependencies]\ntokio-util = \"1\"\n[dep",
    ),
    "src/a.rs": "use tokio_util::io;\n",
  }),
  rust.drill("an undeclared crate in a path", /^red dependency:rand /, {
    "src/a.rs": "fn a() -> u8 { rand::random() }\n",
  }),
  rust.drill("paths that are standard, its own or declared", null, {
    "src/a.rs":
      "use std::{fmt, io};\nuse crate::cart;\nfn a() { io::stdin(); cart::helper(); serde_json::json(u8::MAX); }\n",
  }),
  rust.drill(
    "a module made private inside a macro",
    /^red interface:src\/lib.rs#tax /,
    rust.edit(LIB, "pub mod", "mod"),
  ),
  rust.drill(
    "a function kept to the crate",
    /^red interface:src\/tax\/mod.rs#rate /,
    rust.edit("src/tax/mod.rs", "pub fn", "pub(crate) fn"),
  ),
  rust.drill(
    "a type made private behind its re-export",
    /^red interface:src\/cart.rs#Size /,
    rust.edit(RUST_CART, "pub enum", "enum"),
  ),
  rust.drill(
    "a variant removed",
    /^red interface:src\/cart.rs#Size.Large /,
    rust.edit(RUST_CART, ", Large", ""),
  ),
  rust.drill(
    "a parameter of another type",
    /^red .*#Cart.add /,
    rust.edit(RUST_CART, "&str", "u64"),
  ),
  rust.drill("a method removed from another file", /^red interface:src\/more.rs#Cart.clear /, {
    "src/more.rs": "\n",
  }),
  rust.drill(
    "a renamed option",
    /^red interface:src\/main.rs#--dry-run /,
    rust.edit("src/main.rs", "dry_run", "draft"),
  ),
  rust.drill(
    "a break in a crate that is not published",
    /^yellow interface:[^\n]*$/,
    rust.edit(RUST_CART, ", Large", ""),
    rust.edit("Cargo.toml", "\n\n", "\npublish = false\n"),
  ),
  rust.drill("a method moved, a lifetime elided, and an unreachable function removed", null, {
    ...rust.edit(RUST_CART, "pub fn helper() {}\n", CLEAR),
    "src/more.rs": "\n",
    "src/tax/mod.rs": "pub fn rate(land: &str) -> u8 { 2 }\n",
  }),
  rust.drill("a facade", /^yellow facade:src\/old.rs /, {
    "src/old.rs": "pub use crate::cart::*;\n",
  }),
];
