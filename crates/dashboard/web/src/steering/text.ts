import { defineText, plural } from "../app/language";

export const text = defineText({
  en: {
    steering: "Steering",
    going: "Live. A pause or a note takes effect at the next model call.",
    pause: "Pause",
    continue: "Continue",
    stop: "Stop",
    note: "Send a note",
    courses: { paused: "Paused", stopped: "Stopped" },
    cancel: "Cancel",
    reason: "Reason (optional)",
    stopping: {
      title: "Stop this session?",
      effect: "Its model calls are refused from now on, and a run ends. It cannot be continued.",
      submit: "Stop the session",
    },
    noting: {
      title: "Send a note",
      effect: "The agent gets it with its next model call, and keeps it in later ones.",
      field: "Note",
      submit: "Send",
    },

    waiting: (count: number) => `Waiting for your approval: ${plural(count, "call")}`,
    approval: "Waiting for approval",
    rule: "Rule:",
    deniedIn: (time: string) => `Denied in ${time}`,
    approve: "Approve",
    deny: "Deny",
    denying: {
      title: "Deny this call?",
      effect: "It is not run. The model is told so, with your reason, and asked again.",
      submit: "Deny the call",
    },
  },
  zh: {
    steering: "干预",
    going: "进行中。暂停或提示将在下一次模型调用时生效。",
    pause: "暂停",
    continue: "继续",
    stop: "停止",
    note: "发送提示",
    courses: { paused: "已暂停", stopped: "已停止" },
    cancel: "取消",
    reason: "原因（可选）",
    stopping: {
      title: "停止此会话？",
      effect: "此后它的模型调用都会被拒绝，运行随之结束，且无法继续。",
      submit: "停止会话",
    },
    noting: {
      title: "发送提示",
      effect: "智能体会在下一次模型调用时收到，之后的调用也会保留。",
      field: "提示",
      submit: "发送",
    },

    waiting: (count: number) => `${count} 个调用等待你审批`,
    approval: "等待审批",
    rule: "规则：",
    deniedIn: (time: string) => `${time} 后自动拒绝`,
    approve: "批准",
    deny: "拒绝",
    denying: {
      title: "拒绝此调用？",
      effect: "它不会执行。模型会得知此事及你的原因，并重新作答。",
      submit: "拒绝调用",
    },
  },
});
