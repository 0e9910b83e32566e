/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "notify/wording.h"
#include "base/alloc.h"
#include "base/printable.h"
#include "base/strv.h"
#include "base/text.h"
#include "query/notice-json.h"

/* In bytes, which are never fewer than the characters that Slack and Discord count. From 4096 on, ntfy makes a file. */
#define NTFY_MAX 4000
#define SLACK_MAX 4000
#define DISCORD_MAX 2000
#define DISCORD_SUPPRESS_EMBEDS 4

#define COMMAND_MAX 200
#define TITLE_MAX 250
#define ZERO_WIDTH_SPACE "\u200b"
#define FENCE "```"

void wording_done(Wording *wording) {
    strv_free(wording->headers);
    free(wording->body);
}

static const char *text_of(const json_t *notice, const char *key) {
    return json_string_value(json_object_get(notice, key)) ?: "";
}

/* Mattermost takes Slack's form, and acts on a plain "@channel". A backquote could end the block of output. */
static void put_escaped(Buffer *out, TargetKind kind, const char *text) {
    for (; *text; text++) {
        if (kind == TARGET_SLACK && strchr("&<>", *text))
            buffer_puts(out, *text == '&' ? "&amp;" : *text == '<' ? "&lt;" : "&gt;");
        else
            buffer_putc(out, *text);
        if (kind != TARGET_NTFY && strchr("@`", *text))
            buffer_puts(out, ZERO_WIDTH_SPACE);
    }
}

/* The message, and below it the command and the last `kept` bytes of the output. */
static char *compose(TargetKind kind, const json_t *notice, size_t kept) {
    const char *output = text_of(notice, "output"), *tail = text_tail(output, kept);
    char command[COMMAND_MAX];
    Buffer text = {};

    put_escaped(&text, kind, text_of(notice, "message"));
    if (!json_object_get(notice, "command") && !*output)
        return buffer_take(&text);

    buffer_puts(&text, kind == TARGET_NTFY ? "\n\n$ " : "\n" FENCE "\n$ ");
    put_escaped(&text, kind, text_printable_into(text_of(notice, "command"), command, sizeof command));
    buffer_puts(&text, tail != output ? "\n[...]\n" : "\n");
    put_escaped(&text, kind, tail);
    if (kind != TARGET_NTFY)
        buffer_puts(&text, FENCE);
    return buffer_take(&text);
}

static char *compose_within(TargetKind kind, const json_t *notice, size_t limit) {
    for (size_t kept = limit;; kept = kept * 7 / 8) {
        _cleanup_free_ char *text = compose(kind, notice, kept);

        if (strlen(text) <= limit)
            return TAKE_PTR(text);
        if (kept == 0) {
            _cleanup_free_ char *start = xcalloc(limit + 1, 1);

            return xstrdup(text_printable_into(text, start, limit + 1));
        }
    }
}

/* Takes over `body`. */
static Wording as_json(json_t *body) {
    Wording wording = {.body = must_allocate(json_dumps(body, JSON_COMPACT))};

    json_decref(body);
    strv_extend(&wording.headers, WORDS("Content-Type: application/json"));
    return wording;
}

static Wording for_ntfy(const json_t *notice) {
    const char *event = text_of(notice, "event");
    _cleanup_free_ char *title =
        xasprintf("Title: %s on %s: %s", text_of(notice, "job"), text_of(notice, "host"), event);
    Wording wording = {.body = compose_within(TARGET_NTFY, notice, NTFY_MAX)};
    char header[TITLE_MAX];

    strv_extend(&wording.headers,
                WORDS("Content-Type: text/plain; charset=utf-8", text_printable_into(title, header, sizeof header),
                      word_in(event, "recovered test") ? "Priority: default" : "Priority: high"));
    return wording;
}

Wording wording_for(TargetKind kind, const json_t *notice) {
    if (kind == TARGET_NTFY)
        return for_ntfy(notice);
    if (kind != TARGET_SLACK && kind != TARGET_DISCORD)
        return as_json(json_deep_copy(notice));

    _cleanup_free_ char *text = compose_within(kind, notice, kind == TARGET_SLACK ? SLACK_MAX : DISCORD_MAX);
    if (kind == TARGET_SLACK)
        return as_json(json_pack("{s:o, s:b, s:b}", "text", json_text(text), "unfurl_links", 0, "unfurl_media", 0));
    return as_json(json_pack("{s:o, s:{s:[]}, s:i}", "content", json_text(text), "allowed_mentions", "parse", "flags",
                             DISCORD_SUPPRESS_EMBEDS));
}
