import { defineText } from "../app/language";

export const text = defineText({
  en: {
    pin: "Pin",
    pinned: "Pinned",
    edit: "Tags and notes",
    tags: "Tags",
    newTag: "name, or name=value",
    addTag: "Add tag",
    removeTag: (tag: string) => `Remove the tag ${tag}`,
    notes: "Notes",
    newNote: "What others should know of this session",
    addNote: "Add note",
    removeNote: "Remove this note",
  },
  zh: {
    pin: "固定",
    pinned: "已固定",
    edit: "标签和备注",
    tags: "标签",
    newTag: "名称，或 名称=值",
    addTag: "添加标签",
    removeTag: (tag) => `移除标签 ${tag}`,
    notes: "备注",
    newNote: "关于这个会话，别人需要知道什么",
    addNote: "添加备注",
    removeNote: "移除此备注",
  },
});
