import type { Drill } from "../drill";

const schema = (properties: object, required: string[] = []): string =>
  JSON.stringify({ type: "object", properties, required });
const ID = { id: { type: "string" } };
const NOTE = { note: { type: "string" } };

const schemaDrill = (
  name: string,
  caughtAs: RegExp | null,
  path: string,
  was: string,
  is: string,
): Drill => ({ name, caughtAs, trunk: { [path]: was }, change: { [path]: is } });

export const schemaDrills: Drill[] = [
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
