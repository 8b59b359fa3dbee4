import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { json } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";

/** Stands in for Resource Manager and `azd auth token`. `answers` overrides a method's status. */
async function startAzure(answers = {}) {
  const versions = [];
  const calls = [];
  async function serve(request, response) {
    calls.push(`${request.method} ${request.url.split("?")[0]}`);
    const answer = answers[request.method];
    if (answer === "hang up") return request.socket.destroy();
    if (request.headers.authorization !== "Bearer test-token") response.statusCode = 401;
    else if (answer) response.statusCode = answer;
    else if (request.method === "GET" && versions.length === 0) response.statusCode = 404;
    else if (request.method === "PUT") versions.push((await json(request)).properties.value);
    response.end();
  }
  const server = createServer((...exchange) => void serve(...exchange)).listen(0, "127.0.0.1");
  await once(server, "listening");

  const bin = await mkdtemp(join(tmpdir(), "azd-"));
  await writeFile(join(bin, "azd"), `#!/bin/sh\necho '{"token":"test-token"}'`, { mode: 0o755 });
  onTestFinished(async () => {
    server.close();
    await rm(bin, { recursive: true });
  });

  const url = `http://127.0.0.1:${server.address().port}`;
  const outputs = { ARM_IDENTITY_URL: `${url}/secret`, ARM_APP_URL: `${url}/app` };
  const provision = (overrides = {}) =>
    new Promise((resolve) => {
      const env = { PATH: `${bin}${delimiter}${process.env.PATH}`, ...outputs, ...overrides };
      execFile(process.execPath, ["infra/identity-secret.js"], { env }, (error, stdout, stderr) =>
        resolve({ failed: error !== null, output: stdout + stderr }),
      );
    });
  return { versions, calls, provision };
}

describe.skipIf(process.platform === "win32")("the hook that makes IDENTITY_SECRET", () => {
  test("stores a secret once, prints it nowhere, and then has the app read it", async () => {
    const azure = await startAzure();
    const first = await azure.provision();
    const second = await azure.provision();

    expect([first.failed, second.failed]).toEqual([false, false]);
    expect(azure.versions).toEqual([expect.stringMatching(/^[\w-]{43}$/)]);
    expect(first.output + second.output).not.toContain(azure.versions[0]);
    const refresh = "POST /app/config/configreferences/appsettings/refresh";
    expect(azure.calls).toEqual(["GET /secret", "PUT /secret", refresh, "GET /secret", refresh]);
  });

  test("gives each deployment a secret of its own", async () => {
    const [one, other] = await Promise.all([startAzure(), startAzure()]);
    await Promise.all([one.provision(), other.provision()]);
    expect(new Set([...one.versions, ...other.versions]).size).toBe(2);
  });

  test.each([401, 403, 429, 500, "hang up"])(
    "writes nothing when the read gets %s",
    async (GET) => {
      const azure = await startAzure({ GET });
      expect((await azure.provision()).failed).toBe(true);
      expect(azure.calls).toEqual(["GET /secret"]);
    },
  );

  test("names the cure when a deleted secret blocks the write", async () => {
    const azure = await startAzure({ PUT: 409 });
    expect(await azure.provision()).toEqual({
      failed: true,
      output: expect.stringContaining("az keyvault secret recover"),
    });
  });

  test("only warns when the app cannot be told to read the vault again", async () => {
    const azure = await startAzure({ POST: 400 });
    expect(await azure.provision()).toEqual({
      failed: false,
      output: expect.stringContaining("did not reread Key Vault (400)"),
    });
  });

  test("refuses to run without the template's outputs", async () => {
    const azure = await startAzure();
    expect(await azure.provision({ ARM_IDENTITY_URL: "" })).toEqual({
      failed: true,
      output: expect.stringContaining("azd provision"),
    });
    expect(azure.calls).toEqual([]);
  });
});
