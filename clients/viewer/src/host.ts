import type { CastHost } from "./cast/cast.ts";
import type { SceneryHost } from "./scenery/scenery.ts";
import type { Session } from "./session.ts";
import { showToast } from "./ui/messages.ts";

/** What the cast and the scenery need of a session. `onLoad` runs when a model has arrived. */
export function hostOf({ client, room }: Session, onLoad: () => void): CastHost & SceneryHost {
  return {
    resolve: (url) => client.resolve(url),
    actorOf: (name) => room.actors.get(name),
    describe: (rig) => client.call("rig.describe", { rig }),
    localPoseOf: (actor) => client.call("actor.pose", { room: room.name, actor, space: "local" }),
    onLoad,
    onError: showToast,
  };
}
