package io.cleave.engine.script.compiler;

import io.cleave.engine.script.runtime.Handles;
import io.cleave.engine.script.runtime.Operators;
import io.cleave.engine.script.syntax.PainlessParser.DeclarationContext;
import io.cleave.engine.script.syntax.PainlessParser.DeclareContext;
import io.cleave.engine.script.syntax.PainlessParser.DoContext;
import io.cleave.engine.script.syntax.PainlessParser.EachContext;
import io.cleave.engine.script.syntax.PainlessParser.EmptyContext;
import io.cleave.engine.script.syntax.PainlessParser.EvaluateContext;
import io.cleave.engine.script.syntax.PainlessParser.ExpressionContext;
import io.cleave.engine.script.syntax.PainlessParser.ForContext;
import io.cleave.engine.script.syntax.PainlessParser.IfContext;
import io.cleave.engine.script.syntax.PainlessParser.JumpContext;
import io.cleave.engine.script.syntax.PainlessParser.NestedContext;
import io.cleave.engine.script.syntax.PainlessParser.ReturnContext;
import io.cleave.engine.script.syntax.PainlessParser.StatementContext;
import io.cleave.engine.script.syntax.PainlessParser.ThrowContext;
import io.cleave.engine.script.syntax.PainlessParser.TrapContext;
import io.cleave.engine.script.syntax.PainlessParser.TryContext;
import io.cleave.engine.script.syntax.PainlessParser.VariableContext;
import io.cleave.engine.script.syntax.PainlessParser.WhileContext;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import org.antlr.v4.runtime.ParserRuleContext;
import org.jspecify.annotations.Nullable;

/** Writes the statements of one method. */
final class Statements {
    private record Loop(Label next, Label end) {}

    private final Code code;
    private final CodeBuilder out;
    private final Expressions expressions;
    private @Nullable Loop loop;

    Statements(Code code) {
        this.code = code;
        out = code.out;
        expressions = new Expressions(code);
    }

    /** With {@code returnsLast}, an expression that ends the method is its result. */
    void body(List<StatementContext> statements, boolean returnsLast) {
        block(statements, returnsLast);
        if (code.result.isPrimitive() && code.result != void.class) {
            code.constant(Object.class, "the function ended without a result").emit();
            out.invokestatic(
                            ClassDesc.of(Operators.class.getName()),
                            "failure",
                            MethodTypeDesc.of(ConstantDescs.CD_Throwable, ConstantDescs.CD_Object))
                    .athrow();
        } else {
            (code.result == void.class ? out : out.aconst_null()).return_(TypeKind.from(code.result));
        }
    }

    private void block(List<StatementContext> all, boolean last) {
        List<StatementContext> statements = all.stream()
                .filter(statement -> !(statement instanceof EmptyContext))
                .toList();
        code.scoped(() -> {
            for (int i = 0; i < statements.size(); i++) {
                write(statements.get(i), last && i == statements.size() - 1);
            }
        });
    }

    private void write(StatementContext statement, boolean last) {
        out.aload(0)
                .loadConstant(statement.getStart().getStartIndex())
                .putfield(Compiler.METER, "position", ConstantDescs.CD_int);
        switch (statement) {
            case IfContext choice ->
                code.either(
                                code.unless(choice, expressions.of(choice.expression())),
                                new Value(
                                        void.class,
                                        () -> block(choice.statement().subList(0, 1), last)),
                                new Value(
                                        void.class,
                                        () -> block(
                                                choice.statement()
                                                        .subList(
                                                                1,
                                                                choice.statement()
                                                                        .size()),
                                                last)))
                        .emit();
            case WhileContext repeat ->
                loop(test(repeat.expression()), () -> block(List.of(repeat.statement()), false), _ -> {});
            case DoContext repeat ->
                loop(_ -> {}, () -> block(repeat.block().statement(), false), test(repeat.expression()));
            case ForContext repeat -> code.scoped(() -> count(repeat));
            case EachContext each -> code.scoped(() -> each(each));
            case TryContext attempt -> attempt(attempt, last);
            case NestedContext nested -> block(nested.block().statement(), last);
            case DeclareContext declare -> declare(declare.declaration());
            case JumpContext jump -> {
                if (loop == null) {
                    throw Code.mistake(jump, "[%s] is outside a loop", jump.word.getText());
                }
                out.goto_(jump.word.getText().equals("break") ? loop.end : loop.next);
            }
            case ReturnContext exit ->
                exit(
                        exit,
                        exit.expression() == null
                                ? new Value(void.class, () -> {})
                                : expressions.of(exit.expression()));
            case ThrowContext raise -> {
                code.convert(raise, expressions.of(raise.expression()), Exception.class, false)
                        .emit();
                out.checkcast(ConstantDescs.CD_Throwable).athrow();
            }
            case EvaluateContext evaluate when last -> exit(evaluate, expressions.of(evaluate.expression()));
            case EvaluateContext evaluate -> code.discard(expressions.of(evaluate.expression()));
            default -> throw new IllegalStateException("not a statement: " + statement.getClass());
        }
    }

    void exit(ParserRuleContext at, Value result) {
        code.convert(at, result, code.result, false).emit();
        out.return_(TypeKind.from(code.result));
    }

    private void declare(DeclarationContext declaration) {
        Class<?> type = Code.type(declaration.type());
        for (VariableContext variable : declaration.variable()) {
            Value first = variable.expression() == null
                    ? code.zero(type)
                    : code.convert(variable, expressions.of(variable.expression()), type, false);
            code.declare(variable.ID().getSymbol(), code.store(code.newLocal(type), first));
        }
    }

    private Consumer<Label> test(@Nullable ExpressionContext test) {
        return test == null ? _ -> {} : code.unless(test, expressions.of(test));
    }

    /** What comes before and after the body is given the label that ends the loop. */
    private void loop(Consumer<Label> before, Runnable body, Consumer<Label> after) {
        Loop outer = loop;
        Loop own = new Loop(out.newLabel(), out.newLabel());
        Label start = out.newBoundLabel();
        before.accept(own.end);
        code.tell("iterate", void.class);
        loop = own;
        body.run();
        loop = outer;
        out.labelBinding(own.next);
        after.accept(own.end);
        out.goto_(start).labelBinding(own.end);
    }

    private void count(ForContext repeat) {
        if (repeat.declaration() != null) {
            declare(repeat.declaration());
        } else if (repeat.first != null) {
            code.discard(expressions.of(repeat.first));
        }
        loop(test(repeat.test), () -> block(List.of(repeat.statement()), false), _ -> {
            if (repeat.next != null) {
                code.discard(expressions.of(repeat.next));
            }
        });
    }

    private void each(EachContext each) {
        Value iterator = code.load(code.store(
                code.newLocal(Iterator.class), code.operator(each, "iterator", expressions.of(each.expression()))));
        Class<?> type = Code.type(each.parameter().type());
        loop(
                code.unless(each, code.call(each, Handles.of(Iterator.class, "hasNext"), List.of(iterator))),
                () -> {
                    Value next = code.call(each, Handles.of(Iterator.class, "next"), List.of(iterator));
                    code.declare(
                            each.parameter().ID().getSymbol(),
                            code.store(code.newLocal(type), code.convert(each, next, type, true)));
                    block(List.of(each.statement()), false);
                },
                _ -> {});
    }

    private void attempt(TryContext attempt, boolean last) {
        Code.Local depth =
                code.store(code.newLocal(int.class), new Value(int.class, () -> code.tell("depth", int.class)));
        Label start = out.newBoundLabel();
        Label handler = out.newLabel();
        Label end = out.newLabel();
        out.nop();
        block(attempt.block().statement(), last);
        out.goto_(end).labelBinding(handler).exceptionCatch(start, handler, handler, ConstantDescs.CD_Exception);
        Value failure = code.load(code.store(code.newLocal(Exception.class), new Value(Exception.class, () -> {})));
        code.tell("leave", void.class, code.load(depth));
        for (TrapContext trap : attempt.trap()) {
            Class<?> type = Code.type(trap.type());
            if (!Exception.class.isAssignableFrom(type)) {
                throw Code.mistake(trap, "[%s] is not an exception", Code.nameOf(type));
            }
            Label next = out.newLabel();
            code.unless(trap, code.operator(trap, "catches", code.meter, code.constant(Class.class, type), failure))
                    .accept(next);
            code.scoped(() -> {
                code.declare(trap.ID().getSymbol(), code.store(code.newLocal(type), failure));
                block(trap.block().statement(), last);
            });
            out.goto_(end).labelBinding(next);
        }
        failure.emit();
        out.athrow().labelBinding(end);
    }
}
