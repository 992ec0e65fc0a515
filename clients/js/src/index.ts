export const DEFAULT_ROOM = "main";
