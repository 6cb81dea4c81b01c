/* Cursors that live in a struct, and are tested by the room that is left. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

struct reader {
    const uint8_t *at, *end;
};

struct writer {
    char text[256];
    size_t used;
};

static int read_word(struct reader *reader)
{
    if (reader->end - reader->at < 2) {
        return -1;
    }
    int word = reader->at[0] | reader->at[1] << 8; //@ safe out-of-bounds
    reader->at += 2;
    return word;
}

static int read_word_hastily(struct reader *reader)
{
    if (reader->end - reader->at < 1) {
        return -1;
    }
    int word = reader->at[1]; //@ bug out-of-bounds
    reader->at += 2;
    return word;
}

static void append(struct writer *writer, const char *text)
{
    size_t length = strlen(text);
    if (length < sizeof writer->text - writer->used) {
        memcpy(writer->text + writer->used, text, length + 1); //@ safe out-of-bounds
        writer->used += length;
    }
}

int main(int argc, char **argv)
{
    uint8_t packet[511];
    size_t size = fread(packet, 1, sizeof packet, stdin);
    struct reader reader = {packet, packet + size};
    while (read_word(&reader) >= 0) {
    }
    reader.at = packet;
    while (read_word_hastily(&reader) >= 0) {
    }
    struct writer writer = {"", 0};
    for (int i = 0; i < argc; i++) {
        append(&writer, argv[i]);
    }
    return 0;
}
