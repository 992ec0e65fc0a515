#include "server/cluster/shelf.h"

#include <inttypes.h>
#include <string.h>

#include "protocol/json.h"
#include "protocol/memory.h"

enum {
    USUAL_PATIENCE_MS = 5000,
    USUAL_REPLICAS = 3,
    OPENING_MS = 20000,
    OPENING_TRY_MS = 1000,
    RETRY_MS = 100,
    ID_IN_PROCESS = 10158, /* an error of NATS 2.11, which libnats 3.4 has no name for */
};

static jsOptions options_for(int64_t patience_ms) {
    jsOptions options;
    jsOptions_Init(&options);
    options.Wait = patience_ms;
    return options;
}

static sinew_subject in_full(const sinew_shelf *shelf, const char *subject) {
    return sinew_subject_of("%s%s", shelf->prefix.text, subject);
}

/* As NATS's own clients make buckets and object stores, so that their tools read these. */
static natsStatus add_stream(const sinew_shelf *shelf, sinew_shelf_kind kind, int replicas, jsErrCode *code) {
    const sinew_subject all = in_full(shelf, ">");
    jsStreamConfig config;
    jsStreamConfig_Init(&config);
    config.Name = shelf->stream.text;
    config.Subjects = (const char *[]){all.text};
    config.SubjectsLen = 1;
    config.MaxMsgsPerSubject = kind == SINEW_SHELF_BUCKET ? 1 : -1;
    config.Storage = js_FileStorage;
    config.Discard = js_DiscardNew;
    config.Replicas = replicas;
    config.AllowRollup = kind != SINEW_SHELF_LOG;
    config.AllowDirect = true;
    jsOptions options = options_for(OPENING_TRY_MS);
    return js_AddStream(NULL, shelf->broker->jetstream, &config, &options, code);
}

static natsStatus find_or_add(const sinew_shelf *shelf, sinew_shelf_kind kind, jsErrCode *code) {
    jsOptions options = options_for(OPENING_TRY_MS);
    jsStreamInfo *info = NULL;
    natsStatus status = js_GetStreamInfo(&info, shelf->broker->jetstream, shelf->stream.text, &options, code);
    jsStreamInfo_Destroy(info);
    if (*code != JSStreamNotFoundErr)
        return status;
    int replicas = shelf->broker->settings->replicas;
    status = add_stream(shelf, kind, replicas > 0 ? replicas : USUAL_REPLICAS, code);
    return *code == JSStreamReplicasNotSupportedErr && replicas == 0 ? add_stream(shelf, kind, 1, code) : status;
}

static bool lacks_jetstream(natsStatus status, jsErrCode code) {
    return status == NATS_NO_RESPONDERS || code == JSNotEnabledErr || code == JSNotEnabledForAccountErr;
}

bool sinew_shelf_open(sinew_shelf *shelf, sinew_broker *broker, sinew_shelf_kind kind, const char *name,
                      sinew_error *err) {
    static const char *const stream_starts[] = {"KV_", "OBJ_", ""};
    static const char *const subject_starts[] = {"$KV.", "$O.", ""};
    *shelf = (sinew_shelf){broker, sinew_subject_of("%s_%s", broker->settings->name, name)};
    shelf->stream = sinew_subject_of("%s%s", stream_starts[kind], shelf->name.text);
    shelf->prefix = sinew_subject_of("%s%s.", subject_starts[kind], shelf->name.text);
    shelf->patience_ms = USUAL_PATIENCE_MS;

    for (int64_t end = nats_Now() + OPENING_MS;; nats_Sleep(RETRY_MS)) {
        jsErrCode code = 0;
        natsStatus status = find_or_add(shelf, kind, &code);
        if (status == NATS_OK)
            return true;
        if (lacks_jetstream(status, code))
            return sinew_fail(err, SINEW_ERROR_BAD_STATE, "it has no JetStream; start nats-server with --jetstream");
        if (code == JSStreamReplicasNotSupportedErr || nats_Now() >= end) {
            sinew_broker_fail(status, err);
            return sinew_fail_in(err, "the stream %s", shelf->stream.text);
        }
    }
}

/* libnats keeps the server's version to itself, but since 2.10 a stream's description has the time of asking. */
bool sinew_shelf_has_frail_copies(const sinew_shelf *shelf) {
    const sinew_subject question = sinew_subject_of("$JS.API.STREAM.INFO.%s", shelf->stream.text);
    natsMsg *answer = NULL;
    if (natsConnection_Request(&answer, shelf->broker->connection, question.text, NULL, 0, OPENING_TRY_MS) != NATS_OK)
        return false;
    sinew_error passed_over;
    cJSON *info = sinew_json_parse(natsMsg_GetData(answer), (size_t)natsMsg_GetDataLength(answer), &passed_over);
    double copies = cJSON_GetNumberValue(sinew_json_get(sinew_json_get(info, "config"), "num_replicas"));
    bool is_frail = copies > 1 && !sinew_json_get(info, "ts");
    cJSON_Delete(info);
    natsMsg_Destroy(answer);
    return is_frail;
}

static sinew_outcome outcome_of(natsStatus status, bool is_none, sinew_error *err) {
    if (status == NATS_OK)
        return SINEW_DONE;
    sinew_broker_fail(status, err);
    return is_none ? SINEW_NONE : SINEW_FAILED;
}

typedef struct receipt {
    natsStatus status;
    jsErrCode code;
    uint64_t number;
    bool is_duplicate; /* it was not stored, and `number` is that of the message which had its id */
} receipt;

/* `id` may be NULL. */
static receipt publish(const sinew_shelf *shelf, const sinew_writing *writing, const char *id) {
    jsPubOptions options;
    jsPubOptions_Init(&options);
    options.MaxWait = shelf->patience_ms;
    options.MsgId = id;
    options.ExpectNoMessage = writing->after == 0;
    options.ExpectLastSubjectSeq = writing->after == SINEW_WHATEVER_IS_THERE ? 0 : writing->after;
    natsMsg *message = NULL;
    jsPubAck *ack = NULL;
    receipt r = {
        natsMsg_Create(&message, in_full(shelf, writing->subject).text, NULL, writing->bytes, (int)writing->size)};
    if (r.status == NATS_OK && writing->header[0])
        r.status = natsMsgHeader_Set(message, writing->header[0], writing->header[1]);
    if (r.status == NATS_OK)
        r.status = js_PublishMsg(&ack, shelf->broker->jetstream, message, &options, &r.code);
    if (r.status == NATS_OK)
        r = (receipt){NATS_OK, .number = ack->Sequence, .is_duplicate = ack->Duplicate};
    jsPubAck_Destroy(ack);
    natsMsg_Destroy(message);
    return r;
}

/* Before 2.9.21, NATS tests `after` before its servers agree on a write, so two that are under way at once both pass.
 * It tests ids afterwards, so the write's id is the message that it follows.
 *
 * Later versions test `after` soundly. But they hold an id from the moment that a write is proposed, and for minutes
 * even if that fails, so one that says so is asked again without. */
static receipt publish_as_sole_heir(const sinew_shelf *shelf, const sinew_writing *writing) {
    receipt r = publish(shelf, writing, sinew_subject_of("after %" PRIu64, writing->after).text);
    bool is_id_only_held = (r.is_duplicate && r.number == 0) || (int)r.code == ID_IN_PROCESS;
    return is_id_only_held ? publish(shelf, writing, NULL) : r;
}

static bool lacks_space(jsErrCode code) {
    return code == JSInsufficientResourcesErr || code == JSAccountResourcesExceededErr ||
           code == JSStreamStoreFailedErr || code == JSStreamMessageExceedsMaximumErr;
}

sinew_outcome sinew_shelf_write(const sinew_shelf *shelf, const sinew_writing *writing, uint64_t *number,
                                sinew_error *err) {
    bool follows_one = writing->after != 0 && writing->after != SINEW_WHATEVER_IS_THERE;
    const receipt r = follows_one ? publish_as_sole_heir(shelf, writing) : publish(shelf, writing, NULL);
    if (r.is_duplicate) {
        sinew_error_set(err, SINEW_ERROR_BAD_STATE, "another write came first");
        return SINEW_NONE;
    }
    if (r.status == NATS_OK)
        *number = r.number;
    sinew_outcome outcome = outcome_of(r.status, r.code == JSStreamWrongLastSequenceErr, err);
    if (lacks_space(r.code))
        err->code = SINEW_ERROR_LIMIT;
    return outcome;
}

sinew_outcome sinew_shelf_next(const sinew_shelf *shelf, const char *subject, uint64_t after, natsMsg **message,
                               sinew_error *err) {
    const sinew_subject filter = in_full(shelf, subject);
    jsOptions options = options_for(shelf->patience_ms);
    jsDirectGetMsgOptions wanted = {.Sequence = after + 1, .NextBySubject = filter.text};
    natsStatus status = js_DirectGetMsg(message, shelf->broker->jetstream, shelf->stream.text, &options, &wanted);
    return outcome_of(status, status == NATS_NOT_FOUND, err);
}

sinew_outcome sinew_shelf_last(const sinew_shelf *shelf, const char *subject, natsMsg **message, sinew_error *err) {
    jsOptions options = options_for(shelf->patience_ms);
    jsErrCode code = 0;
    natsStatus status = js_GetLastMsg(message, shelf->broker->jetstream, shelf->stream.text,
                                      in_full(shelf, subject).text, &options, &code);
    return outcome_of(status, code == JSNoMessageFoundErr, err);
}

const char *sinew_shelf_subject(const sinew_shelf *shelf, const natsMsg *message) {
    return natsMsg_GetSubject(message) + strlen(shelf->prefix.text);
}

bool sinew_shelf_delete(const sinew_shelf *shelf, uint64_t number) {
    jsOptions options = options_for(shelf->patience_ms);
    jsErrCode code = 0;
    return js_DeleteMsg(shelf->broker->jetstream, shelf->stream.text, number, &options, &code) == NATS_OK || code != 0;
}

void sinew_shelf_clear(const sinew_shelf *shelf, const char *subject, uint64_t after, uint64_t last) {
    natsMsg *message = NULL;
    sinew_error passed_over;
    while (after < last && sinew_shelf_next(shelf, subject, after, &message, &passed_over) == SINEW_DONE) {
        after = natsMsg_GetSequence(message);
        natsMsg_Destroy(message);
        if (after > last || !sinew_shelf_delete(shelf, after))
            return;
    }
}

bool sinew_shelf_list(const sinew_shelf *shelf, sinew_list *subjects, uint64_t *last, sinew_error *err) {
    jsOptions options = options_for(shelf->patience_ms);
    options.Stream.Info.SubjectsFilter = ">";
    jsStreamInfo *info = NULL;
    natsStatus status = js_GetStreamInfo(&info, shelf->broker->jetstream, shelf->stream.text, &options, NULL);
    if (status != NATS_OK)
        return sinew_broker_fail(status, err);
    const jsStreamStateSubjects *found = info->State.Subjects;
    for (int i = 0; found && i < found->Count; i++)
        sinew_list_add(subjects, sinew_copy_text(found->List[i].Subject + strlen(shelf->prefix.text)));
    *last = info->State.LastSeq;
    jsStreamInfo_Destroy(info);
    return true;
}
