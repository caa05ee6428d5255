package io.cleave.tests.bench;

/** The collections beside the main one. Rarer field types lie apart, so a cluster that lacks one still runs the other workloads. */
enum Extra {
    /** It also takes the writes that would change the size of the main one. */
    SIDE(
            20,
            "'title': {'type': 'text'}, 'senses': {'type': 'nested', 'properties': {'text': {'type': 'text'}, 'rank': {'type': 'integer'}}}",
            "{'index': {}}\n{'title': 'WORD', 'senses': [%1$s, %1$s, %1$s]}\n"
                    .formatted("{'text': 'WORD WORD WORD WORD', 'rank': NUMBER}")),
    VECTORS(
            2,
            "'text': {'type': 'text'}, 'rank': {'type': 'integer'}, 'embedding': {'type': 'dense_vector', 'dims': %d}"
                    .formatted(Embeddings.DIMENSIONS),
            "{'index': {}}\n{'text': 'PHRASE PHRASE PHRASE', 'rank': NUMBER, 'embedding': VECTOR}\n"),
    PLACES(
            5,
            "'place': {'type': 'geo_point'}, 'area': {'type': 'geo_shape'}",
            "{'index': {}}\n{'place': PLACE, 'area': {'type': 'envelope', 'coordinates': BOX}}\n"),
    TYPES(5, """
            'start': {'type': 'completion'}, 'name': {'type': 'search_as_you_type'}, 'span': {'type': 'integer_range'},
            'rank': {'type': 'rank_feature'}, 'serial': {'type': 'unsigned_long'}, 'at': {'type': 'date_nanos'}""", """
            {'index': {}}
            {'start': 'PHRASE', 'name': 'PHRASE WORD', 'span': {'gte': NUMBER, 'lte': 500}, 'rank': 1NUMBER, \
            'serial': SERIAL, 'at': 'MONTH-01T00:00:00.0000NUMBERZ'}
            """),
    LABELS(5, "'labels': {'type': 'flattened'}", "{'index': {}}\n{'labels': {'team': 'WORD', 'tier': 'NUMBER'}}\n"),
    THREADS(
            20,
            "'text': {'type': 'text'}, 'topic': {'type': 'keyword'}, 'link': {'type': 'join', 'relations': {'question': 'answer'}}",
            "{'index': {'_id': 'SERIAL'}}\n{'text': 'PHRASE PHRASE', 'topic': 'STEM', 'link': 'question'}\n"
                    + "{'index': {'routing': 'SERIAL'}}\n{'text': 'PHRASE PHRASE', 'link': {'name': 'answer', 'parent': 'SERIAL'}}\n"
                            .repeat(3)),
    ALERTS(
            20,
            "'text': {'type': 'text'}, 'alert': {'type': 'percolator'}",
            "{'index': {}}\n{'alert': {'match': {'text': {'query': 'WORD WORD WORD', 'operator': 'and'}}}}\n");

    /** It has one {@link #item} for so many documents of the corpus. */
    final int ratio;

    final String properties;

    /** Lines of a bulk, with the holes of {@link Searches}. SERIAL becomes the item's number. */
    final String item;

    Extra(int ratio, String properties, String item) {
        this.ratio = ratio;
        this.properties = properties;
        this.item = item;
    }
}
