package io.cleave.engine.script.compiler;

import io.cleave.engine.script.runtime.Handles;
import io.cleave.engine.script.runtime.Lambda;
import io.cleave.engine.script.runtime.Meter;
import io.cleave.engine.script.syntax.PainlessParser;
import io.cleave.engine.script.syntax.PainlessParser.ArgumentContext;
import io.cleave.engine.script.syntax.PainlessParser.LambdaContext;
import io.cleave.engine.script.syntax.PainlessParser.ParameterContext;
import io.cleave.engine.script.syntax.PainlessParser.ReferenceContext;
import java.lang.constant.ConstantDescs;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.tree.ParseTree;
import org.antlr.v4.runtime.tree.Trees;

/** Lambdas and method references. Each becomes a method that takes the meter, what it captured, and its arguments. */
final class Lambdas {
    private static final MethodType BODY = MethodType.methodType(Object.class, Meter.class, Object.class, Object.class);

    private final Code code;
    private final Expressions expressions;

    Lambdas(Code code, Expressions expressions) {
        this.code = code;
        this.expressions = expressions;
    }

    Value of(ArgumentContext argument) {
        return argument instanceof LambdaContext lambda ? lambda(lambda) : reference((ReferenceContext) argument);
    }

    private Value lambda(LambdaContext lambda) {
        Map<String, Code.Local> captured = new LinkedHashMap<>(code.locals());
        captured.keySet()
                .retainAll(Trees.findAllTokenNodes(lambda, PainlessParser.ID).stream()
                        .map(ParseTree::getText)
                        .collect(Collectors.toSet()));
        lambda.parameter().forEach(parameter -> captured.remove(parameter.ID().getText()));
        Compiler.Routine routine = code.compiler.define(BODY, inner -> {
            int position = 0;
            for (Map.Entry<String, Code.Local> entry : captured.entrySet()) {
                Class<?> type = entry.getValue().type();
                Code.Local copy = inner.store(
                        inner.newLocal(type), inner.convert(lambda, element(inner, 1, position++), type, false));
                inner.locals().put(entry.getKey(), new Code.Local(type, copy.slot(), true));
            }
            position = 0;
            for (ParameterContext parameter : lambda.parameter()) {
                Class<?> type = Code.type(parameter.type());
                inner.declare(
                        parameter.ID().getSymbol(),
                        inner.store(
                                inner.newLocal(type),
                                inner.convert(parameter, element(inner, 2, position++), type, false)));
            }
            if (lambda.block() != null) {
                new Statements(inner).body(lambda.block().statement(), true);
            } else {
                new Statements(inner).exit(lambda, new Expressions(inner).of(lambda.expression()));
            }
        });
        return create(
                lambda,
                handle(routine),
                captured.values().stream().map(code::load).toList(),
                lambda.parameter().size());
    }

    private static Value element(Code code, int slot, int position) {
        return new Value(
                Object.class,
                () -> code.out
                        .aload(slot)
                        .checkcast(ConstantDescs.CD_Object.arrayType())
                        .loadConstant(position)
                        .aaload());
    }

    private Value reference(ReferenceContext reference) {
        String name = reference.name().getText();
        String owner = reference.owner.getText();
        if (!owner.equals("this")) {
            Class<?> type = reference.TYPE() == null ? null : Code.type(reference, owner, 0);
            return create(
                    reference,
                    code.constant(MethodHandle.class, Lambda.reference(type, name)),
                    type == null ? List.of(expressions.variable(reference, owner)) : List.of(),
                    -1);
        }
        List<Compiler.Routine> named = code.compiler.functions.entrySet().stream()
                .filter(entry -> entry.getKey().startsWith(name + "/"))
                .map(Map.Entry::getValue)
                .toList();
        if (named.size() != 1) {
            throw Code.mistake(reference, "the script must have exactly one function named [%s]", name);
        }
        int count = named.getFirst().type().parameterCount() - 1;
        Compiler.Routine routine = code.compiler.define(
                BODY,
                inner -> new Statements(inner)
                        .exit(
                                reference,
                                Calls.routine(
                                        inner,
                                        reference,
                                        named.getFirst(),
                                        Stream.concat(
                                                        Stream.of(inner.meter),
                                                        IntStream.range(0, count)
                                                                .mapToObj(position -> element(inner, 2, position)))
                                                .toList())));
        return create(reference, handle(routine), List.of(), count);
    }

    private Value handle(Compiler.Routine routine) {
        return new Value(MethodHandle.class, () -> code.out.loadConstant(routine.handle()));
    }

    private Value create(ParserRuleContext at, Value body, List<Value> captured, int parameters) {
        return code.call(
                at,
                Handles.of(Lambda.class, "of"),
                List.of(code.meter, body, code.array(at, captured), code.constant(int.class, parameters)));
    }
}
