// Holds what a node says against its OpenAPI description.

import assert from "node:assert/strict";

import Ajv from "ajv/dist/2020.js";

const escaped = (key) => encodeURIComponent(key.replaceAll("~", "~0").replaceAll("/", "~1"));

export class Description {
  #ajv = new Ajv({
    strict: false,
    allErrors: true,
    formats: { "date-time": /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/ },
  });

  /** The file lets replies gain fields. Here a field that it does not know is an error. */
  constructor(text) {
    this.file = JSON.parse(text, (_, part) => {
      const isObject = part?.type === "object" && part.properties;
      return isObject ? { additionalProperties: false, ...part } : part;
    });
    this.#ajv.addSchema(this.file, "api");
    this.routes = Object.entries(this.file.paths).flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, operation]) => ({
        ...operation,
        method: method.toUpperCase(),
        path,
        place: `#/paths/${escaped(path)}/${method}`,
      })),
    );
  }

  routeOf(method, path) {
    const matches = (route) =>
      new RegExp(`^${route.path.replace(/\{\w+\}/g, "[^/]+")}$`).test(path);
    return this.routes.find((route) => route.method === method && matches(route));
  }

  check(place, value) {
    const isValid = this.#ajv.validate(`api${place}`, value);
    const faults = this.#ajv.errors?.map(
      (e) => `${e.instancePath} ${e.message} ${JSON.stringify(e.params)}`,
    );
    assert.ok(isValid, `${JSON.stringify(value)} is no ${decodeURIComponent(place)}: ${faults}`);
  }

  checkRequest(route, query, body) {
    const named = (route.parameters ?? []).map((parameter) => this.#resolve(parameter).name);
    for (const name of query.keys()) assert.ok(named.includes(name), `${route.path} lacks ${name}`);
    assert.ok(body ? route.requestBody : !route.requestBody?.required, `the body of ${route.path}`);
    if (body) this.check(`${route.place}/requestBody/content/application~1json/schema`, body);
  }

  /** A socket's reply has no headers. */
  checkReply(route, { status, headers, body }) {
    const listed = route.responses[status];
    assert.ok(listed, `${route.method} ${route.path} lacks the status ${status}`);
    const type = headers?.["content-type"].split(";")[0] ?? "application/json";
    this.check(
      `${listed.$ref ?? `${route.place}/responses/${status}`}/content/${escaped(type)}/schema`,
      body,
    );
    for (const name of Object.keys((headers && this.#resolve(listed).headers) ?? {})) {
      assert.ok(headers[name.toLowerCase()], `${status} comes without ${name}`);
    }
  }

  #resolve(part) {
    const keys = part.$ref?.split("/").slice(1);
    return keys ? keys.reduce((value, key) => value[key], this.file) : part;
  }
}
