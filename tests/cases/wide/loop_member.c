/* The counter is a member of a struct. */
#include <stdio.h>

struct reader {
    int at, size;
    unsigned char bytes[400];
};

static int count_records(struct reader *reader)
{
    int records = 0;
    while (reader->at < reader->size) { //@ safe non-termination
        reader->at += reader->bytes[reader->at] + 1;
        records++;
    }
    return records;
}

int main(void)
{
    static struct reader reader;
    reader.size = (int)fread(reader.bytes, 1, sizeof reader.bytes, stdin);
    return count_records(&reader);
}
