import { defineText, plural } from "../app/language";
import { formatCount } from "../ui/format";

export const text = defineText({
  en: {
    steps: { files: "Files changed", rollback: "Rollback" },
    failedCheckpoint: "Checkpoint",
    show: "Files to show",
    views: { changed: "Changed", workspace: "Workspace" },
    checkpoint: "Checkpoint",
    noCheckpoint: "There is no checkpoint for this step.",
    onlyPaths: "Their content is not available here.",

    count: (total: number, listed: number) =>
      plural(total, "change") + (listed < total ? `, the first ${formatCount(listed)} listed` : ""),
    byItsTools: "by this call’s tools, after the call itself",
    noChanges: "No file changed in this step.",
    ranTogether: (steps: number[]) =>
      `Steps ${steps.join(", ")} ran together, so their changes cannot be told apart.`,
    changes: { added: "Added", modified: "Modified", deleted: "Deleted" },
    kinds: { file: "File", symlink: "Link", folder: "Folder" },
    authors: { unsure: "Author unsure", others: "Someone else", rollback: "Rollback" },
    aboutAuthors: {
      unsure: "This may not be the agent’s change. A rollback keeps it unless you say otherwise.",
      others: "Changed while none of the agent’s tools was running. A rollback spares it.",
    },
    notKept: "Not kept",
    aboutNotKept: "Too large or unreadable, so there is no diff, and a rollback leaves it alone.",

    diff: "Diff",
    open: "Open",
    tally: (added: number, removed: number) =>
      `${plural(added, "line")} added, ${formatCount(removed)} removed`,
    modeChanged: (before: string, after: string) => `The mode changed from ${before} to ${after}.`,
    onlyFolder: "A folder has no content of its own.",
    binary: "A binary file. Its content is not shown.",
    sameContent: "The content is the same.",
    emptyFile: "The file is empty.",
    noNewline: "No newline at the end of the file",
    cutDiff: "Only the start of this diff is shown. “wakeline checkpoint diff” has all of it.",

    path: "Path",
    root: "Workspace",
    didNotExist: "This did not exist after this step.",
    emptyFolder: "The folder is empty.",
    linksTo: "A symbolic link to:",
    cutFile: "Only the start of this file is shown.",
    skipped: {
      ignored: "Ignored",
      oversized: "Too large",
      unreadable: "Unreadable",
      special: "Special",
    },
    aboutSkipped: {
      ignored: "An ignore rule covers this, so its content was not kept.",
      oversized: "This is over the size limit, so its content was not kept.",
      unreadable: "This could not be read, so its content was not kept.",
      special: "A socket, a pipe or a device has no content to keep.",
    },
  },
  zh: {
    steps: { files: "文件变更", rollback: "回滚" },
    failedCheckpoint: "检查点",
    show: "显示哪些文件",
    views: { changed: "变更", workspace: "工作区" },
    checkpoint: "检查点",
    noCheckpoint: "此步骤没有检查点。",
    onlyPaths: "这里无法查看文件内容。",

    count: (total, listed) =>
      `${formatCount(total)} 处变更${listed < total ? `，仅列出前 ${formatCount(listed)} 处` : ""}`,
    byItsTools: "由此调用的工具在调用结束后做出",
    noChanges: "此步骤没有改动文件。",
    ranTogether: (steps) => `第 ${steps.join("、")} 步同时运行，无法区分各自的改动。`,
    changes: { added: "新增", modified: "修改", deleted: "删除" },
    kinds: { file: "文件", symlink: "链接", folder: "目录" },
    authors: { unsure: "来源不明", others: "他人改动", rollback: "回滚" },
    aboutAuthors: {
      unsure: "这未必是智能体的改动。除非你另行选择，回滚会保留它。",
      others: "改动发生时，智能体没有工具在运行。回滚会保留它。",
    },
    notKept: "未保存",
    aboutNotKept: "文件过大或无法读取，因此没有差异可看，回滚也不会动它。",

    diff: "差异",
    open: "打开",
    tally: (added, removed) => `新增 ${formatCount(added)} 行，删除 ${formatCount(removed)} 行`,
    modeChanged: (before, after) => `权限从 ${before} 变为 ${after}。`,
    onlyFolder: "目录本身没有内容。",
    binary: "二进制文件，不显示内容。",
    sameContent: "内容没有变化。",
    emptyFile: "文件为空。",
    noNewline: "文件末尾没有换行符",
    cutDiff: "仅显示差异的开头部分。用“wakeline checkpoint diff”可查看全部。",

    path: "路径",
    root: "工作区",
    didNotExist: "此步骤之后，该路径不存在。",
    emptyFolder: "目录为空。",
    linksTo: "符号链接，指向：",
    cutFile: "仅显示文件的开头部分。",
    skipped: { ignored: "已忽略", oversized: "过大", unreadable: "无法读取", special: "特殊文件" },
    aboutSkipped: {
      ignored: "匹配了忽略规则，内容未保存。",
      oversized: "超过大小上限，内容未保存。",
      unreadable: "无法读取，内容未保存。",
      special: "套接字、管道或设备没有可保存的内容。",
    },
  },
});
