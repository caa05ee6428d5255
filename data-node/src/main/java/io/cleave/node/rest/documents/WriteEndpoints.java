package io.cleave.node.rest.documents;

import io.cleave.engine.schema.source.SourceFilter;
import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.node.coordination.documents.Item;
import io.cleave.node.coordination.documents.Item.Verb;
import io.cleave.node.coordination.documents.ItemOptions;
import io.cleave.node.coordination.documents.ItemResult;
import io.cleave.node.coordination.documents.ItemWriter;
import io.cleave.node.coordination.documents.WriteOptions;
import io.cleave.node.rest.common.CommonParameters;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import java.util.List;
import org.springframework.stereotype.Component;

/** Writes one document. */
@Component
final class WriteEndpoints implements Endpoints {
    private final ItemWriter writer;

    private enum OpType {
        INDEX,
        CREATE
    }

    WriteEndpoints(ItemWriter writer) {
        this.writer = writer;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(Need.WRITE, this::put, "PUT,POST /{index}/_doc/{id}", "POST /{index}/_doc")
                .add(Need.WRITE, this::create, "PUT,POST /{index}/_create/{id}")
                .add(Need.WRITE, request -> write(request, Verb.UPDATE), "POST /{index}/_update/{id}")
                .add(Need.WRITE, request -> write(request, Verb.DELETE), "DELETE /{index}/_doc/{id}");
    }

    private Handler.Work put(Request request) {
        return write(request, request.choice("op_type", OpType.INDEX) == OpType.CREATE ? Verb.CREATE : Verb.INDEX);
    }

    private Handler.Work create(Request request) {
        if (request.choice("op_type", OpType.CREATE) != OpType.CREATE) {
            throw Errors.illegalArgument("opType must be 'create' on this path");
        }
        return write(request, Verb.CREATE);
    }

    private Handler.Work write(Request request, Verb verb) {
        Item item = ItemOptions.item(
                verb,
                request.variable("index"),
                request.optionalVariable("id"),
                verb == Verb.DELETE ? null : request.requiredBody(),
                verb == Verb.UPDATE ? SourceFilter.fromParameters(request::string) : null,
                false,
                request::string);
        WriteOptions options = CommonParameters.writeOptions(request);
        return () -> switch (writer.write(List.of(item), options).getFirst()) {
            case ItemResult.Failed failed -> throw failed.failure();
            case ItemResult.Done done ->
                // The write has been applied, so its answer must not be refused.
                MemoryAccount.UNMETERED.run(() -> Response.json(done.status(), json -> {
                    done.writeProperties(json.writeStartObject());
                    json.writeEndObject();
                }));
        };
    }
}
