import type { Schema } from "../api/types";
import { defineText } from "../app/language";
import type { Tone } from "./Badge";
import type { IconName } from "./Icon";

export type StepKind = Schema<"StepKind">;
export type StepStatus = Schema<"StepStatus">;
export type SessionStatus = Schema<"SessionStatus">;
export type Severity = Schema<"Severity">;
type Source = Schema<"Source">;

interface Names {
  stepKind: Record<StepKind, string>;
  stepStatus: Record<StepStatus, string>;
  sessionStatus: Record<SessionStatus, string>;
  severity: Record<Severity, string>;
  ruling: Record<Schema<"Ruling">, string>;
  source: Record<Source, string>;
}

export const names = defineText<Names>({
  en: {
    stepKind: {
      agent: "Sub-agent",
      model: "Model call",
      tool: "Tool call",
      approval: "Approval",
      thought: "Thought",
      decision: "Decision",
      state_change: "State change",
      process: "Process",
      check: "Check",
      heal: "Healing",
      other: "Other",
    },
    stepStatus: { ok: "OK", error: "Failed", cancelled: "Cancelled", unanswered: "Unanswered" },
    sessionStatus: {
      running: "Running",
      idle: "Idle",
      succeeded: "Succeeded",
      failed: "Failed",
      stopped: "Stopped",
      crashed: "Crashed",
      ended: "Ended",
    },
    severity: { critical: "Critical", high: "High", medium: "Medium", low: "Low" },
    ruling: { resolved: "Resolved", false_alarm: "False alarm" },
    source: {
      proxy: "Proxy",
      run: "Run",
      ebpf: "eBPF",
      mcp: "MCP",
      log: "Log",
      otlp: "OpenTelemetry",
      event: "Events",
    },
  },
  zh: {
    stepKind: {
      agent: "子智能体",
      model: "模型调用",
      tool: "工具调用",
      approval: "审批",
      thought: "思考",
      decision: "决策",
      state_change: "状态变更",
      process: "进程",
      check: "检查",
      heal: "修复",
      other: "其他",
    },
    stepStatus: { ok: "成功", error: "失败", cancelled: "已取消", unanswered: "无响应" },
    sessionStatus: {
      running: "运行中",
      idle: "空闲",
      succeeded: "成功",
      failed: "失败",
      stopped: "已停止",
      crashed: "崩溃",
      ended: "已结束",
    },
    severity: { critical: "严重", high: "高", medium: "中", low: "低" },
    ruling: { resolved: "已解决", false_alarm: "误报" },
    source: {
      proxy: "代理",
      run: "运行",
      ebpf: "eBPF",
      mcp: "MCP",
      log: "日志",
      otlp: "OpenTelemetry",
      event: "事件",
    },
  },
});

/** The gravest first. */
export const SEVERITIES: readonly Severity[] = ["critical", "high", "medium", "low"];

export const STEP_KIND_ICONS: Record<StepKind, IconName> = {
  agent: "agent",
  model: "model",
  tool: "tool",
  approval: "shield",
  thought: "thought",
  decision: "branch",
  state_change: "swap",
  process: "terminal",
  check: "checklist",
  heal: "heal",
  other: "dot",
};

export const STEP_STATUS_TONES: Record<StepStatus, Tone> = {
  ok: "success",
  error: "danger",
  cancelled: "neutral",
  unanswered: "warning",
};

export const SESSION_STATUS_TONES: Record<SessionStatus, Tone> = {
  running: "accent",
  idle: "warning",
  succeeded: "success",
  failed: "danger",
  stopped: "neutral",
  crashed: "danger",
  ended: "neutral",
};

export const SEVERITY_TONES: Record<Severity, Tone> = {
  critical: "danger",
  high: "serious",
  medium: "warning",
  low: "neutral",
};
