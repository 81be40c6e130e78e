import { goDrills } from "./boundaries-go";
import { nodeDrills } from "./boundaries-node";
import { pythonDrills } from "./boundaries-python";
import { rustDrills } from "./boundaries-rust";
import type { Drill, Drills } from "./drill";

const INFERRED = { folders: [], public: [], entryPoints: [] };
const trunk = { "src/a.txt": "a\n" };

const schema = (properties: object, required: string[] = []): string =>
  JSON.stringify({ type: "object", properties, required });
const ID = { id: { type: "string" } };
const NOTE = { note: { type: "string" } };

const folderDrills: Drill[] = [
  {
    name: "a new top-level folder",
    caughtAs: /^red package:services /,
    trunk,
    change: { "services/mail/a.txt": "a\n" },
  },
  {
    name: "a first folder of docs",
    caughtAs: /^yellow package:docs /,
    trunk,
    change: { "docs/a.md": "a\n" },
  },
  {
    name: "a new subfolder of a source root",
    caughtAs: null,
    trunk,
    change: { "src/mail/a.txt": "a\n" },
  },
  {
    name: "a new folder that the task permits",
    caughtAs: null,
    trunk,
    change: { "services/a.txt": "a\n" },
    task: { allow: ["package:services"] },
  },
  {
    name: "a file outside the declared folders",
    caughtAs: /^red package:src\/mail /,
    rules: { boundaries: { ...INFERRED, folders: ["src/cart"] } },
    trunk,
    change: { "src/mail/deep/a.txt": "a\n" },
  },
  {
    name: "a file beside a folder that a pattern declares",
    caughtAs: /^red package:apps\/web\/lib /,
    rules: { boundaries: { ...INFERRED, folders: ["apps/*/src"] } },
    trunk,
    change: { "apps/web/lib/a.txt": "a\n" },
  },
  {
    name: "the first file of a declared folder, and a README",
    caughtAs: null,
    rules: { boundaries: { ...INFERRED, folders: ["src", "tools"] } },
    trunk,
    change: { "tools/a.txt": "a\n", "README.md": "a\n" },
  },
];

const schemaDrill = (
  name: string,
  caughtAs: RegExp | null,
  path: string,
  was: string,
  is: string,
): Drill => ({
  name,
  caughtAs,
  trunk: { [path]: was },
  change: { [path]: is },
});

const schemaDrills: Drill[] = [
  schemaDrill(
    "a property dropped from a JSON Schema",
    /^red interface:order.schema.json#schema.note /,
    "order.schema.json",
    schema({ ...ID, ...NOTE }),
    schema(ID),
  ),
  schemaDrill(
    "a property that becomes required",
    /^red .* is now required/,
    "schema.json",
    schema(ID),
    schema(ID, ["id"]),
  ),
  schemaDrill(
    "a new optional property",
    null,
    "schema.json",
    schema(ID),
    schema({ ...ID, ...NOTE }),
  ),
  schemaDrill(
    "an operation dropped from an OpenAPI document",
    /^red interface:openapi.yaml#DELETE \/orders /,
    "openapi.yaml",
    "paths:\n  /orders:\n    get: {}\n    delete: {}\n",
    "paths:\n  /orders:\n    get: {}\n",
  ),
  schemaDrill(
    "a renumbered protobuf field",
    /^red interface:proto\/shop.proto#Order.id /,
    "proto/shop.proto",
    "message Order { string id = 1; }\n",
    "message Order { string id = 2; }\n",
  ),
  schemaDrill(
    "a required argument added to a GraphQL field",
    /^red interface:schema.graphql#Query.orders .*shop/,
    "schema.graphql",
    "type Query { orders(first: Int): [Order] }\n",
    "type Query { orders(first: Int, shop: ID!): [Order] }\n",
  ),
  schemaDrill(
    "a new GraphQL field",
    null,
    "schema.graphql",
    "type Order { id: ID! }\n",
    "type Order { id: ID! total: Int! }\n",
  ),
  schemaDrill(
    "a dropped column",
    /^red interface:db\/schema.sql#orders.note /,
    "db/schema.sql",
    "CREATE TABLE orders (id integer, note varchar(80), PRIMARY KEY (id));\n",
    "CREATE TABLE orders (id integer, PRIMARY KEY (id));\n",
  ),
  schemaDrill(
    "a Prisma field of another type",
    /^red interface:prisma\/schema.prisma#Order.id /,
    "prisma/schema.prisma",
    "model Order {\n  id Int @id\n}\n",
    "model Order {\n  id String @id\n}\n",
  ),
];

/** The project's own folders and public modules would mean nothing in these small trees. */
export const boundariesDrills: Drills = () =>
  [folderDrills, schemaDrills, nodeDrills, pythonDrills, goDrills, rustDrills]
    .flat()
    .map((drill) => ({
      ...drill,
      rules: { boundaries: INFERRED, tests: { paths: [] }, ...drill.rules },
    }));
