/* Writes the frames of a stream in `joint` space. */
#include "protocol/json_write.h"
#include "server/world/condition.h"
#include "server/world/joint_stream.h"

typedef enum quantity {
    COMMANDED,
    VELOCITY,
    MEASURED,
    QUANTITY_COUNT,
} quantity;

/* In the stream's units; NaN if there is none. */
static double number_of(const sinew_drive *drive, const sinew_stream_joint *item, quantity which) {
    const sinew_joint_units *units = &item->units;
    const sinew_joint_memory *memory = &drive->memories[item->joint];
    if (which == MEASURED)
        return memory->has_report != 0 ? memory->measured * units->scale + units->offset : NAN;
    if (!sinew_drive_commands(drive, item->joint))
        return NAN;
    if (which == COMMANDED)
        return drive->values[item->joint] * units->scale + units->offset;
    const sinew_servo *servo = &drive->servos[sinew_drive_leader(drive, item->joint)];
    return servo->velocity * drive->robot->joints[item->joint].multiplier * units->scale;
}

static void encode_robot(const sinew_room *room, const sinew_stream_actor *item, sinew_buffer *out) {
    const sinew_actor *actor = item->actor;
    sinew_condition condition = sinew_robot_condition(room, actor);
    sinew_frame_robot robot = {(uint32_t)item->joint_count, (uint32_t)actor->solvers.count, actor->drive->jumps,
                               (uint8_t)condition.status, (uint8_t)condition.reason};
    sinew_buffer_add(out, &robot, sizeof robot);
    for (quantity which = COMMANDED; which < QUANTITY_COUNT; which++) {
        double *numbers = sinew_buffer_extend(out, (size_t)item->joint_count * sizeof *numbers);
        for (int i = 0; i < item->joint_count; i++)
            numbers[i] = number_of(actor->drive, &item->joints[i], which);
    }
    for (int index = 0; index < (int)actor->solvers.count; index++) {
        sinew_robot_part arm = sinew_part_of(actor, index);
        sinew_frame_arm measured = sinew_arm_measure(room, &arm);
        sinew_buffer_add(out, &measured, sizeof measured);
    }
}

void sinew_joint_frame_encode(const sinew_room *room, const sinew_stream *stream, sinew_buffer *out) {
    uint64_t length = sizeof(sinew_joint_header);
    for (size_t i = 0; i < stream->actor_count; i++)
        length +=
            sinew_frame_robot_size((uint64_t)stream->actors[i].joint_count, stream->actors[i].actor->solvers.count);
    sinew_joint_header header = {sinew_frame_header_of(room, stream, length), room->wall_time};
    header.common.body_offset = sizeof header;
    sinew_buffer_add(out, &header, sizeof header);
    for (size_t i = 0; i < stream->actor_count; i++)
        encode_robot(room, &stream->actors[i], out);
}

static void write_key(sinew_buffer *out, int written, const char *name) {
    sinew_buffer_add_text(out, written > 0 ? "," : "");
    sinew_json_write_string(out, name);
    sinew_buffer_add_text(out, ":");
}

void sinew_joint_frame_write_robot(const sinew_room *room, const sinew_stream_actor *item, sinew_buffer *out) {
    static const char *const keys[QUANTITY_COUNT] = {"joints", "velocities", "measured"};
    const sinew_actor *actor = item->actor;
    sinew_condition_write(sinew_robot_condition(room, actor), out);
    sinew_buffer_printf(out, ",\"jumps\":%lu", (unsigned long)actor->drive->jumps);
    for (quantity which = COMMANDED; which < QUANTITY_COUNT; which++) {
        sinew_buffer_printf(out, ",\"%s\":{", keys[which]);
        for (int i = 0, written = 0; i < item->joint_count; i++) {
            double number = number_of(actor->drive, &item->joints[i], which);
            if (isnan(number))
                continue;
            write_key(out, written++, actor->drive->robot->joints[item->joints[i].joint].name);
            sinew_json_write_double(out, number);
        }
        sinew_buffer_add_text(out, "}");
    }
    sinew_buffer_add_text(out, ",\"arms\":{");
    for (int index = 0; index < (int)actor->solvers.count; index++) {
        sinew_robot_part arm = sinew_part_of(actor, index);
        sinew_frame_arm measured = sinew_arm_measure(room, &arm);
        write_key(out, index, sinew_solver_name(arm.solver));
        sinew_buffer_add_text(out, "{");
        sinew_arm_write(&measured, out);
        sinew_buffer_add_text(out, "}");
    }
    sinew_buffer_add_text(out, "}");
}
