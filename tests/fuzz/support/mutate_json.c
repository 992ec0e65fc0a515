#include <stdlib.h>
#include <string.h>

#include "protocol/json_write.h"
#include "protocol/memory.h"
#include "tests/fuzz/support/fuzz.h"

static const double awkward_numbers[] = {0,     1,     -1,  2,    3,    4,      0.5,   255,        256,  65535,
                                         65536, 1e-30, 1e9, -1e9, 3e38, 1e-320, 1e300, 2147483647, 1e-6, 1000};

/* Each value but the root, and beside it what holds it. */
typedef struct places {
    sinew_list values;
    sinew_list parents;
} places;

static void gather(places *all, cJSON *parent) {
    for (cJSON *value = parent->child; value; value = value->next) {
        sinew_list_add(&all->values, value);
        sinew_list_add(&all->parents, parent);
        gather(all, value);
    }
}

static size_t pick(unsigned *seed, size_t count) {
    return (size_t)rand_r(seed) % count;
}

static void replace(cJSON *parent, cJSON *value, cJSON *other) {
    if (value->string)
        cJSON_ReplaceItemInObjectCaseSensitive(parent, value->string, other);
    else
        cJSON_ReplaceItemViaPointer(parent, value, other);
}

static void add_copy(cJSON *parent, const cJSON *value) {
    cJSON *copy = cJSON_Duplicate(value, true);
    if (cJSON_IsObject(parent))
        cJSON_AddItemToObject(parent, value->string ? value->string : "name", copy);
    else
        cJSON_AddItemToArray(parent, copy);
}

static void change_one(const places *all, unsigned *seed) {
    size_t at = pick(seed, all->values.count);
    cJSON *value = all->values.items[at];
    cJSON *parent = all->parents.items[at];
    const cJSON *other = all->values.items[pick(seed, all->values.count)];
    size_t choice = pick(seed, 8);
    if (choice < 3 && cJSON_IsNumber(value))
        cJSON_SetNumberHelper(value, awkward_numbers[pick(seed, SINEW_COUNT(awkward_numbers))]);
    else if (choice < 5 && cJSON_IsNumber(value))
        cJSON_SetNumberHelper(value, value->valuedouble + (double)pick(seed, 9) - 4);
    else if (choice % 4 == 0)
        cJSON_Delete(cJSON_DetachItemViaPointer(parent, value));
    else if (choice % 4 == 1)
        add_copy(parent, cJSON_IsObject(parent) ? other : value);
    else
        replace(parent, value, cJSON_Duplicate(other, true));
}

size_t fuzz_mutate_json(uint8_t *data, size_t size, size_t most, unsigned seed) {
    sinew_error err;
    cJSON *json = pick(&seed, 4) > 0 ? sinew_json_parse((const char *)data, size, &err) : NULL;
    places all = {0};
    sinew_buffer text = {0};
    if (json && json->child) {
        gather(&all, json);
        change_one(&all, &seed);
        sinew_json_write(&text, json);
    }
    if (text.size > 0 && text.size <= most) {
        size = text.size;
        memcpy(data, text.data, size);
    } else {
        size = LLVMFuzzerMutate(data, size, most);
    }
    sinew_buffer_free(&text);
    sinew_list_free(&all.values);
    sinew_list_free(&all.parents);
    cJSON_Delete(json);
    return size;
}
