// OpenAI's strict schemas allow no optional field and no open object.
type Schema = Record<string, unknown>;

const isObject = (value: unknown): value is Schema =>
  typeof value === "object" && value !== null && !Array.isArray(value);

function strictProperties(properties: Schema, required: unknown): Schema {
  const entries = Object.entries(properties).map(([name, property]) => {
    const strict = strictSchema(property);
    const isRequired = Array.isArray(required) && required.includes(name);
    return [name, isRequired ? strict : { anyOf: [strict, { type: "null" }] }];
  });
  const names = Object.keys(properties);
  return { properties: Object.fromEntries(entries), required: names, additionalProperties: false };
}

/** Every field becomes required, and one that was optional may be null. */
export function strictSchema(schema: unknown): unknown {
  if (!isObject(schema)) return schema;
  const { $schema: _draft, properties, items, anyOf, oneOf, ...rest } = schema;
  const choices = anyOf ?? oneOf;
  return {
    ...rest,
    ...(isObject(properties) && strictProperties(properties, schema.required)),
    ...(isObject(items) && { items: strictSchema(items) }),
    ...(Array.isArray(choices) && { anyOf: choices.map(strictSchema) }),
  };
}

/** Reads an answer to a strict schema. No role's output has a null of its own. */
export function parseStrictAnswer(text: string): unknown {
  return JSON.parse(text, (_name, value: unknown) => value ?? undefined);
}
