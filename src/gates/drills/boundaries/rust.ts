import type { Drill } from "../drill";
import { sampleOf } from "./sample";

const LIB = "src/lib.rs";
const CART = "src/cart.rs";
const CLEAR = "impl Cart { pub fn clear(&mut self) {} }\n";

const { drill, edit } = sampleOf("Rust", {
  "Cargo.toml": '[package]\nname = "shop"\n\n[dependencies]\nserde-json = "1.0"\n',
  [LIB]: "mod cart;\nmod more;\npub use cart::{Cart, Size};\nwith_tax! { pub mod tax; }\n",
  [CART]: `pub struct Cart { pub owner: String }
pub enum Size { Small, Large }
pub fn helper() {}
impl Cart { pub fn add(&mut self, sku: &str) {} }
`,
  "src/more.rs": CLEAR,
  "src/tax/mod.rs": "pub fn rate<'a>(land: &'a str) -> u8 { 1 }\n",
  "src/main.rs": "struct Args {\n  #[arg(short, long)]\n  dry_run: bool,\n}\n",
});

const followsWorkspace = (publish: string): Drill["change"] =>
  edit(
    "Cargo.toml",
    "\n\n",
    `\npublish.workspace = true\n[workspace.package]\npublish = ${publish}\n`,
  );

export const rustDrills: Drill[] = [
  drill("a new crate", /^red package:crates\/mail [^\n]*$/, {
    "crates/mail/Cargo.toml": '[package]\nname = "mail"\n',
  }),
  drill("a new dependency for one target, and its use", /^red dependency:tokio-util [^\n]*$/, {
    ...edit("Cargo.toml", "[dep", "[target.'cfg(unix)'.dependencies]\ntokio-util = \"1\"\n[dep"),
    "src/a.rs": "use tokio_util::io;\n",
  }),
  drill("an undeclared crate in a path", /^red dependency:rand /, {
    "src/a.rs": "fn a() -> u8 { rand::random() }\n",
  }),
  drill(
    "its own library, by a name that is not the package's",
    null,
    { "src/bin/a.rs": "use till::Cart;\n" },
    edit("Cargo.toml", "[dep", '[lib]\nname = "till"\n[dep'),
  ),
  drill("paths that are standard, its own or declared", null, {
    "src/a.rs":
      "use std::{fmt, io};\nuse crate::cart;\nfn a() { io::stdin(); cart::helper(); serde_json::json(u8::MAX); }\n",
  }),
  drill(
    "a module made private inside a macro",
    /^red interface:src\/lib.rs#tax /,
    edit(LIB, "pub mod", "mod"),
  ),
  drill(
    "a function kept to the crate",
    /^red interface:src\/tax\/mod.rs#rate /,
    edit("src/tax/mod.rs", "pub fn", "pub(crate) fn"),
  ),
  drill(
    "a type made private behind its re-export",
    /^red interface:src\/cart.rs#Size /,
    edit(CART, "pub enum", "enum"),
  ),
  drill("a variant removed", /^red interface:src\/cart.rs#Size.Large /, edit(CART, ", Large", "")),
  drill("a parameter of another type", /^red .*#Cart.add /, edit(CART, "&str", "u64")),
  drill("a method removed from another file", /^red interface:src\/more.rs#Cart.clear /, {
    "src/more.rs": "\n",
  }),
  drill(
    "a renamed option",
    /^red interface:src\/main.rs#--dry-run /,
    edit("src/main.rs", "dry_run", "draft"),
  ),
  drill(
    "a break in a crate that is not published",
    /^yellow interface:[^\n]*$/,
    edit(CART, ", Large", ""),
    edit("Cargo.toml", "\n\n", "\npublish = false\n"),
  ),
  drill(
    "a break in a crate that its workspace publishes",
    /^red interface:[^\n]*$/,
    edit(CART, ", Large", ""),
    followsWorkspace("true"),
  ),
  drill(
    "a break in a crate that its workspace does not publish",
    /^yellow interface:[^\n]*$/,
    edit(CART, ", Large", ""),
    followsWorkspace("false"),
  ),
  drill(
    "a trait's new methods, one without a default",
    /^yellow interface:src\/tax\/mod.rs#Tax.land [^\n]*$/,
    { "src/tax/mod.rs": "pub trait Tax { fn land(&self); fn note(&self) {} }\n" },
    { "src/tax/mod.rs": "pub trait Tax {}\n" },
  ),
  drill("a method moved, a lifetime elided, and an unreachable function removed", null, {
    ...edit(CART, "pub fn helper() {}\n", CLEAR),
    "src/more.rs": "\n",
    "src/tax/mod.rs": "pub fn rate(land: &str) -> u8 { 2 }\n",
  }),
  drill("a deprecated method hidden from the docs", null, {
    "src/more.rs": CLEAR.replace("pub", "#[doc(hidden)] #[deprecated] pub"),
  }),
  drill(
    "a parameter made generic behind a reference",
    /^yellow interface:src\/cart.rs#Cart.add [^\n]*$/,
    edit(CART, "&str", "&impl AsRef<str>"),
  ),
  drill("a standard module without its use", null, { "src/a.rs": "fn a() { ptr::null(); }\n" }),
  drill("a facade", /^yellow facade:src\/old.rs /, {
    "src/old.rs": "pub use crate::cart::*;\n",
  }),
];
