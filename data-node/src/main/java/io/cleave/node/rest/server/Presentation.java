package io.cleave.node.rest.server;

import io.cleave.engine.support.memory.GrowingBytes;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.model.error.CleaveException;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.lucene.util.BytesRef;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamWriteConstraints;
import tools.jackson.core.filter.FilteringParserDelegate;
import tools.jackson.core.filter.TokenFilter;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.util.DefaultIndenter;
import tools.jackson.core.util.DefaultPrettyPrinter;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.json.JsonMapper;

/** The parameters that every request takes, and that change only how its answer is written. */
record Presentation(boolean pretty, List<String> filterPaths) {
    static final Presentation PLAIN = new Presentation(false, List.of());

    /** Without the limits that requests have: an answer nests deeper than the documents in it. */
    private static final JsonMapper MAPPER = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(Integer.MAX_VALUE)
                            .maxStringLength(Integer.MAX_VALUE)
                            .build())
                    .streamWriteConstraints(StreamWriteConstraints.builder()
                            .maxNestingDepth(Integer.MAX_VALUE)
                            .build())
                    .build())
            .build();

    private static final ObjectWriter PRETTY =
            MAPPER.writer().with(new DefaultPrettyPrinter().withArrayIndenter(new DefaultIndenter("  ", "\n")));

    static Presentation of(Request request) {
        // Tools send these two with every request. Stack traces go to the log, and sizes are always numbers.
        request.flag("error_trace", false);
        request.flag("human", false);
        return new Presentation(request.flag("pretty", false), request.list("filter_path"));
    }

    /** For errors, which a filter must not hide. */
    Presentation unfiltered() {
        return new Presentation(pretty, List.of());
    }

    Response apply(Response response) {
        if (equals(PLAIN) || !response.mediaType().equals(Response.JSON)) {
            return response;
        }
        try {
            return rewrite(response, MemoryAccount.current());
        } catch (CleaveException refusal) {
            if (!MemoryAccount.isRefusal(refusal)) {
                throw refusal;
            }
            // The request has had its effect, so its answer must go out. Without indentation it cannot grow.
            return filterPaths.isEmpty()
                    ? response
                    : new Presentation(false, filterPaths).rewrite(response, MemoryAccount.UNMETERED);
        }
    }

    private Response rewrite(Response response, MemoryAccount account) {
        BytesRef body = response.body();
        GrowingBytes out = new GrowingBytes(account, 0);
        try (JsonParser parser = filtered(MAPPER.createParser(body.bytes, body.offset, body.length));
                JsonGenerator json = (pretty ? PRETTY : MAPPER.writer()).createGenerator(out)) {
            if (parser.nextToken() == null) {
                json.writeStartObject().writeEndObject();
            }
            for (JsonToken token = parser.currentToken(); token != null; token = parser.nextToken()) {
                if (token.isNumeric()) {
                    // As text, so that no digit of a user's number changes.
                    json.writeNumber(parser.getString());
                } else {
                    json.copyCurrentEvent(parser);
                }
            }
            json.writeRaw(pretty ? "\n" : "");
        }
        return Response.json(response.status(), out.written());
    }

    private JsonParser filtered(JsonParser source) {
        JsonParser parser = source;
        for (boolean excluding : new boolean[] {true, false}) {
            Set<List<String>> paths = filterPaths.stream()
                    .map(String::strip)
                    .filter(path -> !path.isEmpty() && path.startsWith("-") == excluding)
                    .map(path -> List.of(path.substring(excluding ? 1 : 0).split("\\.", -1)))
                    .collect(Collectors.toSet());
            if (!paths.isEmpty()) {
                parser = new FilteringParserDelegate(
                        parser, new PathFilter(paths, excluding), TokenFilter.Inclusion.INCLUDE_ALL_AND_PATH, true);
            }
        }
        return parser;
    }
}
