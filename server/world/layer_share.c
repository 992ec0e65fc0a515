/* Actors that play the same motion on the same rig share one copy of it. */
#include "server/world/layer.h"
#include "server/world/layer_params.h"

static sinew_motion *share_motion(sinew_map *things, sinew_motion *motion) {
    cJSON *settings = cJSON_CreateObject();
    sinew_motion_write(motion, settings);
    sinew_buffer key = sinew_commons_key("motion", motion->rig, settings);
    sinew_motion *known = sinew_share_find(things, key.data);
    if (known)
        sinew_motion_free(motion);
    else
        sinew_share_offer(&motion->share, things, key.data);
    sinew_buffer_free(&key);
    cJSON_Delete(settings);
    return known ? known : motion;
}

void sinew_layers_share(const sinew_room *room, const sinew_actor *actor) {
    for (int i = 0; i < actor->layers.count; i++) {
        const sinew_layer *layer = &actor->layers.items[i];
        for (sinew_play *play = layer->plays; play < layer->plays + layer->play_count; play++) {
            if (play->motion && !play->motion->retarget && !play->motion->share.map)
                play->motion = share_motion(&room->commons->things, play->motion);
        }
    }
}
