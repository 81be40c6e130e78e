import assert from "node:assert/strict";
import { holds, redactor } from "../../src/core/secrets/secret";
import { secretsInFile } from "../../src/sessions/secrets/formats";

const PHRASE = "plum-walnut-teapot";
const RANDOM = "q7Rw2Ke9Tz4Lm8Vb3Nc6Hd5Js1".repeat(3).slice(0, 64);
const fence = (word: string) => `-----${word} PRIVATE KEY-----`;

const valuesIn = (path: string, content: string | Buffer) => [
  ...new Set(secretsInFile(path, Buffer.from(content)).map(({ value }) => value)),
];

describe("the secrets in a copied file", () => {
  it("are found however a .env writes them", () => {
    for (const text of [
      `SHOP_PHRASE=${PHRASE}`,
      `SHOP=${PHRASE}\n`,
      `\uFEFFSHOP=${PHRASE}\r\nPORT=3000\r\n`,
      `# Ours\nexport SHOP="${PHRASE}" # from Ann\n`,
      `SHOP = '${PHRASE}'\n`,
      `SHOP_KEY=${PHRASE} # from Ann\n`,
      `PASSWORD_DB=${PHRASE}\n`,
      `# OLD_TOKEN=${PHRASE}\n`,
      `AUTHORIZATION="Bearer ${PHRASE}"\n`,
      `DATABASE_URL=postgres://shop:${PHRASE}@localhost:5432/shop\n`,
      `REDIS_URL=redis://:${PHRASE}@cache:6379\n`,
      `FEED_URL=https://feed.example/a?page=1&api_key=${PHRASE}\n`,
      `SQL="Server=db;User Id=sa;Password=${PHRASE};"\n`,
      `ACCOUNT='{"type": "service_account", "secret": "${PHRASE}"}'\n`,
    ])
      assert.deepEqual(valuesIn(".env.local", text), [PHRASE], text);
    assert.deepEqual(valuesIn(".env", Buffer.from(`\uFEFFA=${PHRASE}`, "utf16le")), [PHRASE]);
    assert.deepEqual(valuesIn(".env", "DB_PASS=hunter2\n"), ["hunter2"]);
    assert.deepEqual(valuesIn(".env", `HOOK_URL=https://chat.example/t/${RANDOM}`), [RANDOM]);
    assert.ok(valuesIn(".env", "DB=mysql://a:p%40ss-w0rd@db/a").includes("p@ss-w0rd"));
    assert.ok(valuesIn(".env", "PASSWORD=quince#hazel").includes("quince#hazel"));
  });

  it("are found in other formats", () => {
    for (const [path, text] of Object.entries({
      "local.json": `{\n\t"shop": { "words": ["${PHRASE}"], "port": 3000 }\n}`,
      "settings.jsonc": `{\n  // Ours\n  "apiKey": "${PHRASE}",\n}`,
      "database.yml": `development:\n  adapter: postgresql\n  password: ${PHRASE}\n`,
      "a.ini": `[shop]\nhost = db.internal\nwords = ${PHRASE} ; ours\n`,
      "a.toml": `[shop]\nwords = "${PHRASE}"\n`,
      "a.properties": `spring.datasource.password=${PHRASE}\n`,
      ".npmrc": `registry=https://npm.example/\n//npm.example/:_authToken=${PHRASE}\n`,
      ".netrc": `machine a.example login ann password ${PHRASE}\n`,
      ".pgpass": `db:5432:shop:ann:${PHRASE}\n`,
      "settings.xml": `<server><id>our-own-releases</id><password>${PHRASE}</password></server>`,
      "local_settings.py": `SECRET_KEY = "${PHRASE}"\nTOKEN = os.environ.get(NAME)\n`,
      "wp-config.php": `define('DB_PASSWORD', '${PHRASE}');`,
      "master.key": `${PHRASE}\n`,
      "shop.txt": `${PHRASE}\n`,
      "shop.local": `SHOP_PHRASE=${PHRASE}\n`,
    }))
      assert.deepEqual(valuesIn(path, text), [PHRASE], path);
  });

  it("include each line of a private key, and a copy of a key store", () => {
    const pem = `${fence("BEGIN")}\n${RANDOM}\n${fence("END")}\n`;
    assert.deepEqual(valuesIn("dev.pem", pem), [RANDOM]);
    assert.deepEqual(valuesIn(".env", `KEY="${pem}"\nPORT=1\n`), [RANDOM]);
    assert.deepEqual(valuesIn("account.json", JSON.stringify({ private_key: pem })), [RANDOM]);
    assert.deepEqual(valuesIn("dev.crt", pem.replaceAll("PRIVATE KEY", "CERTIFICATE")), []);

    const [lines] = secretsInFile(".env", Buffer.from(`SECRET="${PHRASE}\nquince-hazel"\n`));
    assert.ok(holds("only quince-hazel", lines));
    const store = Buffer.from(Array.from({ length: 256 }, (_, at) => at));
    const [sample] = secretsInFile("release.jks", store);
    assert.ok(holds(store.toString().replaceAll("\0", ""), sample));
  });

  it("leave out ordinary settings, stand-ins, public values and data", () => {
    const settings = `
      NODE_ENV=development
      PORT=3000
      API_URL=http://localhost:3000/api/v1
      AUTH_CALLBACK=http://127.0.0.1:3000/auth/callback
      DATABASE_URL=postgres://postgres:postgres@localhost/shop_development
      AWS_REGION=eu-central-1
      CACHE=redis.internal.example:6379
      SUPPORT=help@shop.example
      CLOCK=America/New_York
      GREETING="Welcome to the shop"
      DB_NAME=shop_development
      KEY_FILE=./certs/dev-key.pem
      COOKIE_NAME=shop_session_id
      TOKEN_TTL=86400000
      AUTH_PROVIDER=credentials
      DB_PASSWORD=password
      STRIPE_KEY=your-key-here
      OTHER_KEY=\${STRIPE_KEY}
      NEXT_PUBLIC_MAP_KEY=${RANDOM}`;
    assert.deepEqual(valuesIn(".env", settings), []);
    const rows = Array.from({ length: 300 }, (_, at) => ({ key: `${PHRASE}-${at}` }));
    assert.deepEqual(valuesIn("products.json", JSON.stringify(rows)), []);
    assert.deepEqual(valuesIn("logo.png", "PNG\0".padEnd(99, "ab")), []);
  });

  it("are replaced whole, though one is the start of another", () => {
    const redact = redactor([PHRASE, `${PHRASE}"2`]);
    assert.equal(redact(JSON.stringify([`${PHRASE}"2`, PHRASE])), '["[secret]","[secret]"]');
  });
});
