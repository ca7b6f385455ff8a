import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";

const BINARY = resolve(process.env.WAKELINE_BIN ?? "../../../target/debug/wakeline");

/** The real binary, with a home of its own and an environment that names nothing else. */
export class Wakeline {
  readonly home = mkdtempSync(join(tmpdir(), "wakeline-"));
  /** Where `serve` listens. */
  origin = "http://127.0.0.1:0";

  private readonly services: ChildProcess[] = [];
  private readonly options = {
    cwd: this.home,
    env: {
      PATH: "/usr/bin:/bin",
      LANG: "C.UTF-8",
      HOME: this.home,
      TMPDIR: this.home,
      WAKELINE_HOME: join(this.home, "data"),
    },
  };

  get token(): string {
    return readFileSync(join(this.options.env.WAKELINE_HOME, "server.token"), "utf8").trim();
  }

  /** A link to `path` that signs in. */
  link(path = "/"): string {
    const link = new URL(path, this.origin);
    link.searchParams.set("token", this.token);
    return link.href;
  }

  /** Sets the user's own settings, for commands that start later. */
  configure(toml: string) {
    writeFileSync(join(this.options.env.WAKELINE_HOME, "wakeline.toml"), toml);
  }

  /** After `stop`, it comes back at the same address. */
  async serve() {
    this.origin = await this.start(
      "serve",
      "--no-otlp-ports",
      "--listen",
      new URL(this.origin).host,
    );
  }

  /** Starts `proxy`, and returns its address. */
  proxy(upstream: string): Promise<string> {
    return this.start("proxy", "--listen", "127.0.0.1:0", "--upstream", upstream);
  }

  /** Runs a command to a successful end, and returns its standard output. */
  async run(args: string[], input = "", { cwd = this.home, env = {} } = {}): Promise<string> {
    const options = { cwd, env: { ...this.options.env, ...env }, maxBuffer: Infinity };
    const running = promisify(execFile)(BINARY, args, options);
    running.child.stdin?.end(input);
    return (await running).stdout;
  }

  /** Records events from another process than the server. */
  async record(events: readonly object[]) {
    await this.run(["event"], events.map((event) => JSON.stringify(event)).join("\n"));
  }

  async stop() {
    const running = this.services.splice(0).filter((service) => service.kill());
    await Promise.all(running.map((service) => once(service, "exit")));
  }

  async remove() {
    await this.stop();
    rmSync(this.home, { recursive: true });
  }

  /** Resolves to the first address that the service announces, other than its upstream's. */
  private start(...args: string[]): Promise<string> {
    const service = spawn(BINARY, args, { ...this.options, stdio: ["ignore", "ignore", "pipe"] });
    this.services.push(service);
    let said = "";
    return new Promise((announce, fail) => {
      service.on("error", fail).on("exit", () => fail(new Error(`${args[0]} ended: ${said}`)));
      service.stderr.on("data", (chunk) => {
        said += chunk;
        const addresses = said.match(/http:\/\/127\.0\.0\.1:\d+(?=\D)/g);
        const own = addresses?.find((it) => !args.includes(it));
        if (own) announce(own);
      });
    });
  }
}
