import { defineText, plural } from "../app/language";
import { formatCount } from "../ui/format";

export const text = defineText({
  en: {
    toHere: "Roll back to here…",
    toStart: "Roll back all…",
    undo: "Undo rollback…",

    stepTitle: (number: number) => `Roll back to just after step ${number}?`,
    aboutStep: (number: number) =>
      `This takes back what the session changed in its folder after step ${number}. You can undo it.`,
    aboutCall: (number: number) =>
      `This takes back what the session changed in its folder after step ${number}, including the work of that call’s own tools. You can undo it.`,
    startTitle: "Roll back the whole session?",
    aboutStart: "This takes back all that the session changed in its folder. You can undo it.",
    undoTitle: "Undo the last rollback?",
    aboutUndo:
      "This puts the files on disk back as they were before the folder’s last rollback, of whichever session. If that was itself an undo, it rolls back again.",
    stillRunning: "This session has not ended, so its agent may go on changing files.",
    folder: "In the folder",

    groups: {
      branch: { title: "Switched branch", hint: "The folder is not on the branch that it was on." },
      conflicts: {
        title: "Conflicts",
        hint: "These cannot be taken back without losing other work.",
      },
      delete: { title: "Will be deleted", hint: "These are removed from the folder." },
      write: { title: "Will be written", hint: "These are overwritten, or brought back." },
      unsure: {
        title: "Author unsure",
        hint: "These may not be the agent’s. They stay unless you include them.",
      },
      spared: { title: "Spared", hint: "Someone else changed these. They stay as they are." },
      left: { title: "Left alone", hint: "These are not rolled back." },
      notes: { title: "Limits", hint: "What it cannot undo, or cannot tell." },
    },
    noBranch: "(no branch)",
    doubts: {
      approval: "Changed while an approval waited",
      other_session: "Changed while another session was live",
      abandoned: "Changed during a tool call that the agent never answered",
      unrecorded: "Changed while nothing was recording",
    },
    choices: {
      any_branch: "Roll back on this branch all the same",
      skip_conflicts: "Leave these as they are, and roll back the rest",
      include_unsure: "Roll these back too",
    },

    blocked: "Nothing is rolled back until the above is settled.",
    nothingToDo: "There is nothing to write or delete.",
    accept: "I have read what will change on disk",
    cancel: "Cancel",
    apply: (written: number, deleted: number): string => {
      if (written + deleted === 0) return "Go ahead";
      if (written === 0) return `Delete ${plural(deleted, "file")}`;
      const deleting = deleted > 0 ? ` and delete ${formatCount(deleted)}` : "";
      return `Write ${plural(written, "file")}${deleting}`;
    },
    applying: "Changing the files…",
    outdated:
      "The folder changed after the preview, so nothing was touched. This is the new preview.",
    failed: "This did not finish, and some files may have changed.",

    rolledBack: "Rolled back",
    undone: "The rollback is undone",
    applied: (written: number, deleted: number) =>
      `Wrote ${plural(written, "file")} and deleted ${formatCount(deleted)} in`,
    safety: "The files as they were before this are in checkpoint",
  },
  zh: {
    toHere: "回滚到此处…",
    toStart: "全部回滚…",
    undo: "撤销回滚…",

    stepTitle: (number) => `回滚到第 ${number} 步刚结束时？`,
    aboutStep: (number) => `这会撤回会话在第 ${number} 步之后对磁盘文件的改动。此操作可以撤销。`,
    aboutCall: (number) =>
      `这会撤回会话在第 ${number} 步之后对磁盘文件的改动，包括该调用自己的工具所做的改动。此操作可以撤销。`,
    startTitle: "回滚整个会话？",
    aboutStart: "这会撤回会话对磁盘文件的全部改动。此操作可以撤销。",
    undoTitle: "撤销上一次回滚？",
    aboutUndo:
      "这会把磁盘上的文件恢复到该目录上一次回滚之前，无论它属于哪个会话。若上一次是撤销，则会重新回滚。",
    stillRunning: "会话尚未结束，智能体可能继续改动文件。",
    folder: "目录",

    groups: {
      branch: { title: "分支已切换", hint: "目录已不在当时的分支上。" },
      conflicts: { title: "冲突", hint: "撤回这些改动会丢失其他工作。" },
      delete: { title: "将删除", hint: "这些文件会从目录中移除。" },
      write: { title: "将写入", hint: "这些文件会被覆盖或恢复。" },
      unsure: { title: "来源不明", hint: "这些未必是智能体的改动，不勾选就会保留。" },
      spared: { title: "保留", hint: "这些是他人的改动，保持原样。" },
      left: { title: "不处理", hint: "这些不会被回滚。" },
      notes: { title: "局限", hint: "无法撤回或无法判断的内容。" },
    },
    noBranch: "（无分支）",
    doubts: {
      approval: "改动发生在等待审批期间",
      other_session: "改动发生时另有会话在运行",
      abandoned: "改动发生在一次始终没有结果的工具调用期间",
      unrecorded: "改动发生时没有在记录",
    },
    choices: {
      any_branch: "仍然在当前分支上回滚",
      skip_conflicts: "保持这些文件不变，回滚其余文件",
      include_unsure: "一并回滚这些文件",
    },

    blocked: "解决上述问题之前，不会回滚任何文件。",
    nothingToDo: "没有需要写入或删除的文件。",
    accept: "我已查看磁盘上将发生的改动",
    cancel: "取消",
    apply: (written, deleted) => {
      if (written + deleted === 0) return "继续";
      if (written === 0) return `删除 ${formatCount(deleted)} 个文件`;
      const deleting = deleted > 0 ? `，删除 ${formatCount(deleted)} 个` : "";
      return `写入 ${formatCount(written)} 个文件${deleting}`;
    },
    applying: "正在改动文件…",
    outdated: "预览之后目录又有变化，因此没有改动任何文件。以下是新的预览。",
    failed: "操作未完成，部分文件可能已被改动。",

    rolledBack: "已回滚",
    undone: "已撤销回滚",
    applied: (written, deleted) =>
      `已写入 ${formatCount(written)} 个文件，删除 ${formatCount(deleted)} 个。目录：`,
    safety: "操作前的文件保存在检查点",
  },
});
