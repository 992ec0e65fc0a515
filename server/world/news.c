#include "server/world/news.h"

#include <stdlib.h>

#include "protocol/memory.h"

void sinew_news_join(sinew_news_queue *queue, sinew_news *news, bool of_actor) {
    *news = (sinew_news){++queue->tickets, .of_actor = of_actor};
    size_t needed = queue->count + ++queue->members;
    if (needed > queue->capacity) {
        queue->capacity = 2 * needed;
        queue->items = sinew_resize(queue->items, queue->capacity, sizeof(sinew_news *));
    }
}

void sinew_news_leave(sinew_news_queue *queue, sinew_news *news) {
    if (news->slot > 0)
        queue->items[news->slot - 1] = NULL;
    queue->members--;
}

void sinew_news_raise(sinew_news_queue *queue, sinew_news *news) {
    if (news->slot > 0)
        return;
    size_t index = atomic_fetch_add_explicit(&queue->count, 1, memory_order_relaxed);
    queue->items[index] = news;
    news->slot = (uint32_t)index + 1;
}

static int compare(const void *first, const void *second) {
    const sinew_news *a = *(sinew_news *const *)first;
    const sinew_news *b = *(sinew_news *const *)second;
    if (!a || !b)
        return !a - !b;
    if (a->of_actor != b->of_actor)
        return a->of_actor - b->of_actor;
    return (a->ticket > b->ticket) - (a->ticket < b->ticket);
}

void sinew_news_sort(sinew_news_queue *queue) {
    size_t count = queue->count;
    qsort(queue->items + queue->sorted, count - queue->sorted, sizeof(sinew_news *), compare);
    for (; queue->sorted < count; queue->sorted++) {
        if (queue->items[queue->sorted])
            queue->items[queue->sorted]->slot = (uint32_t)queue->sorted + 1;
    }
}

void sinew_news_prune(sinew_news_queue *queue) {
    uint32_t kept = 0;
    for (size_t i = 0, count = queue->count; i < count; i++) {
        sinew_news *news = queue->items[i];
        if (news && news->due)
            queue->items[kept++] = news;
        if (news)
            news->slot = news->due ? kept : 0;
    }
    queue->count = queue->sorted = kept;
}

void sinew_news_free(sinew_news_queue *queue) {
    free(queue->items);
}

size_t sinew_news_place(const sinew_list *things, const void *thing, const sinew_news *news) {
    ptrdiff_t offset = (const char *)news - (const char *)thing;
    size_t first = 0;
    size_t end = things->count;
    while (first < end) {
        size_t middle = first + (end - first) / 2;
        if (((const sinew_news *)((const char *)things->items[middle] + offset))->ticket < news->ticket)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}
