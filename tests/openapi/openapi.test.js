import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Validator } from "@seriousme/openapi-schema-validator";

import { startAllocator } from "../processes/allocator.js";
import { Cluster, testSecret } from "../processes/cluster.js";
import { Conversation } from "../processes/conversation.js";
import { freePorts, sourceFolder } from "../processes/programs.js";
import { Description } from "./description.js";
import { config, operator, tour } from "./tour.js";

const allocator = await startAllocator();
const schemas = "#/components/schemas";
const socketOnly = ["hello", "follow", "unfollow"];
const withId = (path) => path.replace(/\{\w+\}/g, "x");
const sourceOf = (path) => readFileSync(join(sourceFolder, path), "utf8");

function story(name, tell) {
  test(name, async (context) => {
    const cluster = new Cluster(config.replace("{allocator}", allocator.url), testSecret);
    context.after(() => cluster.stop());
    const url = await cluster.start("node-1");
    const talk = new Conversation(url, allocator);
    context.after(() => talk.close());
    const text = await (await fetch(`${url}/openapi.json`)).text();
    await tell({ cluster, talk, text, api: new Description(text) });
  });
}

story("the description is OpenAPI 3.1, served to all on every port", async ({ cluster, text }) => {
  const validator = new Validator();
  assert.deepEqual(await validator.validate(text), { valid: true });
  assert.equal(validator.version, "3.1");

  const admin = `127.0.0.1:${(await freePorts(1))[0]}`;
  for (const url of [await cluster.start("node-2", "--admin-listen", admin), `http://${admin}`]) {
    const reply = await fetch(`${url}/openapi.json`);
    assert.equal(reply.headers.get("Access-Control-Allow-Origin"), "*");
    assert.equal(await reply.text(), text);
  }
});

story("real requests, replies, errors and pushes fit it", async ({ talk, api }) => {
  const succeeded = new Set(["open_socket"]);
  const errorsMet = new Set();
  for (const written of tour) {
    const step = talk.fill(written);
    const answer = await talk.play(written);
    let route;
    if (step.allocator) {
      const { parameters } = api.file.webhooks.allocate.post;
      const named = parameters.map(({ name }) => name.toLowerCase());
      assert.deepEqual(Object.keys(answer.headers).sort(), named.sort());
      api.check(`${schemas}/Match`, answer.body);
      continue;
    } else if (step.socket) {
      api.check(`${schemas}/${step.send ? "SocketReply" : "SocketPush"}`, answer);
      if (!step.send) continue;
      const sent = [step.send].flat().at(-1);
      if (answer.status < 400) api.check(`${schemas}/SocketRequest`, sent);
      if (answer.status < 400) succeeded.add(sent.op);
      route = api.routes.find(({ operationId }) => operationId === sent.op);
    } else {
      const [method, target] = step.ask.split(" ");
      const { pathname, searchParams } = new URL(target, talk.url);
      route = api.routeOf(method, pathname);
      if (answer.status < 400) api.checkRequest(route, searchParams, step.body);
      if (answer.status < 400) succeeded.add(route.operationId);
    }
    if (route) api.checkReply(route, answer);
    else if (answer.status >= 400) api.check(`${schemas}/Error`, answer.body);
    errorsMet.add(route?.responses[answer.status].$ref?.split("/").at(-1));
  }

  const operations = [...api.routes.map(({ operationId }) => operationId), ...socketOnly];
  assert.deepEqual(
    operations.filter((name) => !succeeded.has(name)),
    [],
    "the tour misses these",
  );
  const kinds = Object.keys(api.file.components.responses);
  assert.deepEqual(
    kinds.filter((kind) => !errorsMet.has(kind)),
    [],
    "the tour misses these",
  );
});

story("a reply that strays from it is caught", async ({ api }) => {
  const route = api.routeOf("GET", "/v1/tickets/t1");
  const ticket = { id: "t1", state: "waiting", version: 1, waited: 0 };
  const check = (status, body) => () => api.checkReply(route, { status, body });
  check(200, ticket)();
  assert.throws(check(200, { ...ticket, colour: "red" }), /colour/);
  assert.throws(check(200, { ...ticket, version: undefined }), /version/);
  assert.throws(check(404, { error: "lost", message: "", details: {} }), /allowed values/);
  assert.throws(check(418, ticket), /lacks the status/);
});

story("it has exactly the routes that the node serves", async ({ talk, api }) => {
  // Any literal of the node's source that looks like a path may be a route. The node says which are.
  const candidates = new Set(api.routes.map(({ path }) => withId(path)));
  for (const folder of readdirSync(join(sourceFolder, "node"), { withFileTypes: true })) {
    if (!folder.isDirectory()) continue;
    for (const file of readdirSync(join(sourceFolder, "node", folder.name))) {
      if (!/\.[ch]pp$/.test(file)) continue;
      const literals = sourceOf(`node/${folder.name}/${file}`).matchAll(/"(\/[\w./{}-]*)"/g);
      for (const [, path] of literals) candidates.add(withId(path));
    }
  }
  assert.ok(candidates.has("/v1/"), "the source was not found");

  const served = new Set();
  for (const path of candidates) {
    for (const method of ["GET", "POST", "PUT", "PATCH", "DELETE"]) {
      // It asks for an upgrade whatever the method.
      if (path === "/v1/ws" && method !== "GET") continue;
      const { body } = await talk.play({ ask: `${method} ${path}`, expect: {}, ...operator });
      // A fixed segment of one route may be an id to another.
      const route = withId(api.routeOf(method, path)?.path ?? path);
      if (!["unknown_route", "wrong_method"].includes(body.error)) served.add(`${method} ${route}`);
    }
  }
  const described = api.routes.map(({ method, path }) => `${method} ${withId(path)}`);
  assert.deepEqual(described.sort(), [...served].sort());
});

story("it and the manual have every operation, and every error", async ({ talk, api, text }) => {
  const { body } = await talk.play({ socket: "a", send: { id: 1, op: "?" }, expect: {} });
  const operations = /one of (.*)/.exec(body.message)[1].split(", ");
  assert.deepEqual(api.file.components.schemas.SocketRequest.properties.op.enum, operations);
  const routed = api.routes.filter((route) => route["x-roles"]);
  const names = routed.map(({ operationId }) => operationId);
  assert.deepEqual([...names, ...socketOnly].sort(), operations.sort());

  // Those between the actors and the ledger never leave the node.
  const refusals = sourceOf("messages/refusal.hpp")
    .replace(/\/\/ Between the actors.*?(?=\/\/)/s, "")
    .match(/(?<=^ {2})\w+(?=,)/gm);
  const others = sourceOf("node/codec/request_error.hpp").matchAll(/\{\d+, "(\w+)"\}/g);
  const errors = [...refusals, ...Array.from(others, ([, name]) => name)];
  assert.deepEqual(
    errors.filter((name) => !text.includes(name)),
    [],
  );

  const manual = sourceOf("docs/api.md");
  const routes = api.routes.map(({ method, path }) => `${method} ${path}`);
  const all = [...operations, ...errors, ...routes];
  assert.deepEqual(
    all.filter((name) => !manual.includes(`\`${name}\``)),
    [],
  );
});

story(
  "each route is the operation that it names, for the roles it names",
  async ({ talk, api }) => {
    for (const route of api.routes.filter((each) => each["x-roles"])) {
      const admitted = [];
      for (const role of ["player", "server", "backend", "operator"]) {
        const step = { ask: `${route.method} ${withId(route.path)}`, as: { role, sub: "x" } };
        if ((await talk.play({ ...step, expect: {} })).status !== 403) admitted.push(role);
      }
      assert.deepEqual(admitted, route["x-roles"], route.operationId);
      const metrics = await talk.play({
        ask: "GET /metrics",
        as: { role: "operator" },
        expect: { status: 200 },
      });
      assert.ok(metrics.body.includes(`operation="${route.operationId}"`), route.operationId);
    }
  },
);
