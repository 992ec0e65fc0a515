import { DEFAULT_ROOM } from "sinew-client";

document.title = `${new URLSearchParams(location.search).get("room") ?? DEFAULT_ROOM} · sinew`;
