import assert from "node:assert/strict";
import { schemaOutline } from "../../src/code/outlines/schemas";

function membersIn(path: string, text: string): string[] {
  return schemaOutline(text, path).declarations.flatMap(({ name, members = [] }) =>
    members.map((one) => {
      const given = (one.parameters ?? []).map((p) => ` (${p.name}${p.isOptional ? "?" : ""})`);
      return `${name}.${one.name}${one.isOptional ? "?" : ""}${given.join("")} ${one.type?.join() ?? ""}`.trim();
    }),
  );
}

describe("a schema's outline", () => {
  it("has GraphQL's fields, arguments, inputs and enums", () => {
    const text = `"""type Not { a: Int }"""
      type Query @key(fields: "id") { orders(first: Int! = 5, by: Sort = { key: ID }, shop: ID!): [Order!]! }
      extend type Query { me: User }
      input Filter { id: ID! note: String }
      enum State { OPEN @deprecated(reason: "a ) b") PAID }
      scalar Money`;
    assert.deepEqual(membersIn("schema.graphql", text), [
      "Query.orders (first?) (by?) (shop) [Order]",
      "Query.me User",
      "Filter.id ID",
      "Filter.note? String",
      "State.OPEN",
      "State.PAID",
    ]);
  });

  it("has protobuf's fields with their numbers, nested types and calls", () => {
    const text = `syntax = "proto3"; package shop.v1; import "google/api/annotations.proto";
      message Order {
        optional string order_id = 1 [deprecated = true];
        repeated Item items = 2;
        map<string, int32> counts = 3;
        oneof payment { string card = 4; }
        reserved 5;
        message Item { enum Size { SMALL = 0; } Size size = 1; }
      }
      service Shop {
        rpc Watch(Order) returns (stream Order) { option (google.api.http) = { get: "/v1/{id}" }; }
      }`;
    assert.deepEqual(membersIn("shop.proto", text), [
      "Order.order_id string = 1",
      "Order.items repeated Item = 2",
      "Order.counts map<string, int32> = 3",
      "Order.card string = 4",
      "Item.size Size = 1",
      "Size.SMALL = 0",
      "Shop.Watch (Order)returns(stream Order)",
    ]);
  });

  it("takes a protobuf file that names no syntax as either", () => {
    const field = (label: string) => membersIn("a.proto", `message A { ${label} bool b = 1; }`);
    assert.deepEqual([field("required"), field("")], [["A.b required bool = 1"], ["A.b bool = 1"]]);
  });

  it("leaves a file that does not parse unread", () => {
    assert.equal(schemaOutline("type A {", "a.graphql").unread, "type A {");
    assert.equal(schemaOutline("message A {", "a.proto").unread, "message A {");
  });
});
