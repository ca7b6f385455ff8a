import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import type { Page } from "@playwright/test";
import { type Turn, withModel } from "./model";
import { toolCall } from "./recordings";
import type { Wakeline } from "./wakeline";

const AGENT = fileURLToPath(new URL("agent.js", import.meta.url));
/** File clocks are coarse, so an edit that is to fall outside every tool keeps this far from them. */
const MARGIN_MS = 300;

type Files = Record<string, string>;

/** A reply's shell commands, and what a person writes while the model thinks of them. */
export type Round = string | { commands: string[]; byHand?: Files };

/** A folder in which an agent works under `wakeline run`. */
export class Project {
  readonly folder: string;
  session = "";
  /** Of `wakeline run`. */
  flags: string[] = [];

  constructor(
    private readonly wakeline: Wakeline,
    files: Files,
  ) {
    this.folder = join(wakeline.home, "project");
    this.write(files);
  }

  write(files: Files) {
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(this.folder, path)), { recursive: true });
      writeFileSync(join(this.folder, path), content);
    }
  }

  /** Every file on disk, but for git's own. */
  read(): Files {
    const paths = readdirSync(this.folder, { recursive: true, encoding: "utf8" }).filter(
      (path) => !path.startsWith(".git/") && statSync(join(this.folder, path)).isFile(),
    );
    return Object.fromEntries(paths.map((it) => [it, readFileSync(join(this.folder, it), "utf8")]));
  }

  async record(...rounds: Round[]) {
    const script = [
      ...rounds.map((it, index) => this.turn(it, index)),
      { reply: { content: "Done." } },
    ];
    await withModel(script, (origin) =>
      this.wakeline.run(
        ["run", "--agent", "tidy", ...this.flags, "--", process.execPath, AGENT],
        "",
        {
          cwd: this.folder,
          env: { OPENAI_BASE_URL: `${origin}/v1` },
        },
      ),
    );
    await this.findSession();
  }

  /** Fails until the run has begun. */
  async findSession() {
    this.session = JSON.parse(await this.wakeline.run(["show", "last", "--json"])).session.id;
  }

  open(page: Page, query = "") {
    return page.goto(this.wakeline.link(`/sessions/${this.session}?${query}`));
  }

  private turn(round: Round, index: number): Turn {
    const { commands, byHand } = typeof round === "string" ? { commands: [round] } : round;
    const calls = commands.map((command, at) => toolCall(`c${index}-${at}`, "shell", { command }));
    const edit = async (files: Files) => {
      await pause(MARGIN_MS);
      this.write(files);
      await pause(MARGIN_MS);
    };
    return { reply: { tool_calls: calls }, meanwhile: byHand && (() => edit(byHand)) };
  }
}
