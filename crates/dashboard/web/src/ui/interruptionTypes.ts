import type { Schema } from "../api/types";
import { defineText } from "../app/language";

type InterruptionType = Schema<"InterruptionKind">;

const types = defineText<Record<InterruptionType, [name: string, explanation: string]>>({
  en: {
    agent_crash: [
      "Agent crash",
      "A signal killed the agent, or it exited with an error in the middle of a call.",
    ],
    auth_error: ["Authentication error", "The provider refused the credentials."],
    rate_limit: ["Rate limit", "The provider throttled the call."],
    resource_exhaustion: ["Resources exhausted", "No credit, quota or memory is left."],
    service_unavailable: [
      "Service unavailable",
      "The provider was overloaded, or could not be reached.",
    ],
    network_timeout: ["Network timeout", "The call or its connection timed out."],
    state_machine_error: [
      "Malformed conversation",
      "A result came without its call, or roles were out of turn.",
    ],
    context_overflow: ["Context overflow", "The request did not fit the context window."],
    safety_filter: [
      "Safety filter",
      "A filter blocked the prompt or the reply, or the model refused.",
    ],
    sse_truncated: ["Truncated stream", "A stream ended without its last event."],
    llm_error: ["Model error", "The call failed for another reason."],
    token_limit: ["Output limit", "The reply was cut off at the limit on output tokens."],
    empty_response: ["Empty response", "A whole reply has no text and no tool call."],
    slow_response: ["Slow response", "The model took unusually long to answer."],
    invalid_tool_call: [
      "Invalid tool call",
      "The tool was not offered, or its arguments are broken or break its schema.",
    ],
    unauthorized_action: ["Unauthorized action", "A tool failed for lack of permission."],
    tool_failure: ["Tool failure", "A tool reported an error."],
    masked_failure: ["Masked failure", "A tool reported success, but its result is an error page."],
    dead_loop: [
      "Dead loop",
      "The same calls or replies came again and again, with no progress between.",
    ],
    retry_storm: ["Retry storm", "Many calls to a model failed in a row, in a short time."],
    repeated_error: [
      "Repeated error",
      "A tool kept failing in the same way, and nothing was changed between.",
    ],
    no_progress: ["No progress", "Several tool calls changed no file and brought no new result."],
    low_tool_success: ["Low tool success", "Too few of the latest tool calls succeeded."],
    test_regression: ["Test regression", "A test command that passed now fails."],
    unverified_claim: [
      "Unverified claim",
      "The agent says that the tests pass, but no run shows it.",
    ],
    weakened_check: ["Weakened check", "Tests pass only after some were deleted or skipped."],
    stale_context: ["Stale context", "A sub-agent was given content that had since changed."],
    cost_spike: ["Cost spike", "The cost is several times what is usual for this agent."],
    budget_exceeded: ["Budget exceeded", "The session went over your budget."],
  },
  zh: {
    agent_crash: ["智能体崩溃", "智能体被信号终止，或在调用尚未结束时出错退出。"],
    auth_error: ["认证失败", "服务商拒绝了凭据。"],
    rate_limit: ["触发限流", "调用被服务商限流。"],
    resource_exhaustion: ["资源耗尽", "余额、配额或内存已用尽。"],
    service_unavailable: ["服务不可用", "服务商过载或无法连接。"],
    network_timeout: ["网络超时", "调用或连接超时。"],
    state_machine_error: ["对话结构错误", "工具结果缺少对应的调用，或角色顺序错乱。"],
    context_overflow: ["上下文溢出", "请求超出了上下文窗口。"],
    safety_filter: ["安全过滤", "提示或回复被过滤器拦截，或模型拒绝回答。"],
    sse_truncated: ["流被截断", "流在最后一个事件之前就结束了。"],
    llm_error: ["模型错误", "调用因其他原因失败。"],
    token_limit: ["输出达到上限", "回复在输出 token 上限处被截断。"],
    empty_response: ["空回复", "完整的回复中既没有文本，也没有工具调用。"],
    slow_response: ["响应缓慢", "模型的响应时间过长。"],
    invalid_tool_call: ["无效的工具调用", "该工具未提供，或参数格式有误、不符合其 schema。"],
    unauthorized_action: ["越权操作", "工具因缺少权限而失败。"],
    tool_failure: ["工具失败", "工具报告了错误。"],
    masked_failure: ["被掩盖的失败", "工具报告成功，但结果是一个错误页面。"],
    dead_loop: ["死循环", "相同的调用或回复反复出现，其间毫无进展。"],
    retry_storm: ["重试风暴", "短时间内对模型的调用连续失败。"],
    repeated_error: ["重复出错", "工具以同样的方式反复失败，其间没有任何改动。"],
    no_progress: ["没有进展", "连续多次工具调用既未改动文件，也没有新结果。"],
    low_tool_success: ["工具成功率低", "最近的工具调用中成功的太少。"],
    test_regression: ["测试回归", "原本通过的测试命令现在失败了。"],
    unverified_claim: ["未经验证的声明", "智能体声称测试通过，但没有任何一次运行能证明。"],
    weakened_check: ["检查被削弱", "删除或跳过部分测试之后，测试才通过。"],
    stale_context: ["上下文过期", "交给子智能体的内容此前已被修改。"],
    cost_spike: ["费用激增", "费用达到该智能体平常水平的数倍。"],
    budget_exceeded: ["超出预算", "会话超出了你设定的预算。"],
  },
});

export const INTERRUPTION_TYPES = Object.keys(types) as InterruptionType[];

export function interruptionName(type: InterruptionType): string {
  return types[type][0];
}

export function explainInterruption(type: InterruptionType): string {
  return types[type][1];
}
