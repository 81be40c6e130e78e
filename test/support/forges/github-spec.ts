// Holds the GitHub stand-in, and the requests that it gets, to GitHub's own OpenAPI description.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv";
import addFormats from "ajv-formats";

const ANNOTATION = /^(examples?|description|title|discriminator|x-.*)$/;
const TEXTS = {
  uri: "https://example.invalid/",
  "date-time": "2020-01-01T00:00:00Z",
  email: "nobody@example.invalid",
};

export class Spec {
  readonly #document: any;
  readonly #ajv = addFormats(new Ajv({ strict: false, logger: false }));
  readonly #operations = new Map<string, any>();

  constructor(folder: string) {
    this.#document = JSON.parse(readFileSync(join(folder, "api.github.com.json"), "utf8"));
  }

  /** `route` is such as "GET /user". */
  checkRequest(route: string, query: URLSearchParams, body: unknown) {
    const { parameters = [], requestBody } = this.#operation(route);
    // GitHub ignores Gitea's name for the size of a page.
    for (const name of query.keys())
      assert.ok(
        name === "limit" || parameters.some((one) => one.name === name),
        `${route}?${name}`,
      );
    if (body !== undefined)
      this.#complete(requestBody.content["application/json"].schema, body, route, false);
  }

  /** Adds what the description requires and `body` lacks. A field that it does not know is an error. */
  reply(route: string, status: number, body: unknown) {
    const response = this.#operation(route).responses[status];
    assert.ok(response, `${route} has no status ${status}`);
    const schema = response.content?.["application/json"]?.schema;
    return schema ? this.#complete(schema, body, `${route} ${status}`, true) : body;
  }

  #operation(route: string) {
    const [method, path] = route.split(" ");
    if (!this.#operations.has(route))
      this.#operations.set(route, this.#inlined(this.#document.paths[path][method.toLowerCase()]));
    return this.#operations.get(route);
  }

  /** Follows references, and puts OpenAPI's `nullable` in the terms of JSON Schema. */
  #inlined(node: any, isMap = false) {
    if (Array.isArray(node)) return node.map((entry) => this.#inlined(entry));
    if (node === null || typeof node !== "object") return node;
    if (!isMap && node.$ref) {
      const steps = node.$ref.split("/").slice(1);
      return this.#inlined(steps.reduce((parent, key) => parent[key], this.#document));
    }
    const kept = Object.entries(node).filter(([key]) => isMap || !ANNOTATION.test(key));
    const entries = kept.map(([key, value]) => [
      key,
      this.#inlined(value, !isMap && key === "properties"),
    ]);
    const whole = Object.fromEntries(entries);
    if (isMap) return whole;
    const { nullable, ...rest } = whole;
    return nullable ? { if: { type: "null" }, else: rest } : rest;
  }

  #complete(schema: any, value: unknown, where: string, fills: boolean) {
    const whole = this.#filled(schema, value, where);
    const validate = this.#ajv.compile(schema);
    assert.ok(
      validate(fills ? whole : value),
      `${where}: ${this.#ajv.errorsText(validate.errors)}`,
    );
    return whole;
  }

  #filled(schema: any, value: any, where: string) {
    if (schema.else)
      return value === null || value === undefined ? null : this.#filled(schema.else, value, where);
    const choices = schema.properties ? undefined : (schema.oneOf ?? schema.anyOf);
    if (choices) return this.#chosen(choices, value, where);
    if (schema.allOf) {
      const properties = Object.assign({}, ...schema.allOf.map((part) => part.properties));
      const required = schema.allOf.flatMap((part) => part.required ?? []);
      return this.#filled({ type: "object", properties, required }, value, where);
    }
    if (schema.type === "array")
      return (value ?? []).map((entry) => this.#filled(schema.items, entry, where));
    if (schema.type === "object") {
      const keys = new Set<string>([...(schema.required ?? []), ...Object.keys(value ?? {})]);
      const entries = [...keys].map((key) => {
        assert.ok(schema.properties?.[key], `${where} has no field "${key}"`);
        return [key, this.#filled(schema.properties[key], value?.[key], `${where}.${key}`)];
      });
      return Object.fromEntries(entries);
    }
    const blanks = { string: TEXTS[schema.format] ?? "", boolean: false, integer: 1, number: 1 };
    return value === undefined ? (schema.enum?.[0] ?? blanks[schema.type] ?? null) : value;
  }

  #chosen(choices: any[], value: unknown, where: string) {
    const faults = [];
    for (const choice of choices) {
      try {
        return this.#complete(choice, value, where, true);
      } catch (error) {
        faults.push(error.message);
      }
    }
    return assert.fail(faults.join("\n"));
  }
}
