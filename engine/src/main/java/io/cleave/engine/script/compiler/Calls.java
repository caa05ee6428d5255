package io.cleave.engine.script.compiler;

import com.google.common.primitives.Primitives;
import io.cleave.engine.script.runtime.Allowlist;
import io.cleave.engine.script.runtime.DynamicCall;
import io.cleave.engine.script.syntax.PainlessParser.ArgumentsContext;
import io.cleave.engine.script.syntax.PainlessParser.CallContext;
import io.cleave.engine.script.syntax.PainlessParser.MemberContext;
import io.cleave.engine.script.syntax.PainlessParser.PlainContext;
import io.cleave.engine.script.syntax.PainlessParser.StaticContext;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.antlr.v4.runtime.ParserRuleContext;
import org.jspecify.annotations.Nullable;

/** Calls of methods and functions, and reads of properties. What is not allowed does not exist. */
final class Calls {
    private final Code code;
    private final Expressions expressions;
    private final Lambdas lambdas;

    Calls(Code code, Expressions expressions) {
        this.code = code;
        this.expressions = expressions;
        lambdas = new Lambdas(code, expressions);
    }

    /** The meter, any receiver, and the arguments. */
    private List<Value> arguments(ArgumentsContext given, Value... receiver) {
        if (given.argument().size() > Code.MAX_PARAMETERS) {
            throw Code.mistake(given, "a call may have at most %d arguments", Code.MAX_PARAMETERS);
        }
        List<Value> all = new ArrayList<>(List.of(code.meter));
        Collections.addAll(all, receiver);
        given.argument()
                .forEach(argument -> all.add(
                        argument instanceof PlainContext plain
                                ? expressions.of(plain.expression())
                                : lambdas.of(argument)));
        return all;
    }

    /** A function of the script, or else one of its execution. */
    Value own(CallContext call) {
        String name = call.ID().getText();
        int count = call.arguments().argument().size();
        Compiler.Routine routine = code.compiler.functions.get(name + "/" + count);
        if (routine != null) {
            return routine(code, call, routine, arguments(call.arguments()));
        }
        MethodHandle given = Allowlist.method(code.compiler.execution, name, count);
        if (given == null || Allowlist.method(Object.class, name, count) != null) {
            throw Code.mistake(call, "Unknown call [%s] with [%d] arguments.", name, count);
        }
        code.compiler.variables.add(name);
        return code.call(call, given, arguments(call.arguments(), code.meter));
    }

    static Value routine(Code code, ParserRuleContext at, Compiler.Routine routine, List<Value> arguments) {
        List<Value> converted = code.convert(at, arguments, routine.type());
        return new Value(routine.type().returnType(), () -> {
            converted.forEach(Value::emit);
            Code.Local depth =
                    code.store(code.newLocal(int.class), new Value(int.class, () -> code.tell("enter", int.class)));
            routine.call(code.out);
            code.tell("leave", void.class, code.load(depth));
        });
    }

    Value function(ParserRuleContext at, Class<?> owner, String name, ArgumentsContext given) {
        return code.call(
                at,
                found(
                        at,
                        Allowlist.function(owner, name, given.argument().size()),
                        owner,
                        name + "/" + given.argument().size()),
                arguments(given));
    }

    Value staticMember(StaticContext member) {
        Class<?> owner = Code.type(member, member.TYPE().getText(), 0);
        String name = member.name().getText();
        return member.arguments() != null
                ? function(member, owner, name, member.arguments())
                : code.call(member, found(member, Allowlist.constant(owner, name), owner, name), List.of());
    }

    private static MethodHandle found(
            ParserRuleContext at, @Nullable MethodHandle handle, Class<?> owner, String name) {
        if (handle == null) {
            throw Code.mistake(at, "member [%s, %s] not found", Code.nameOf(owner), name);
        }
        return handle;
    }

    Value member(MemberContext member) {
        Value given = expressions.of(member.expression());
        Value receiver = code.convert(
                member, given, given.type() == void.class ? Object.class : Primitives.wrap(given.type()), false);
        if (member.dot.getText().equals(".")) {
            return member(member, receiver);
        }
        Code.Local held = code.newLocal(receiver.type());
        return code.either(
                otherwise -> {
                    code.load(code.store(held, receiver)).emit();
                    code.out.ifnull(otherwise);
                },
                code.convert(member, member(member, code.load(held)), Object.class, false),
                code.zero(Object.class));
    }

    private Value member(MemberContext member, Value receiver) {
        String name = member.name().getText();
        Class<?> type = receiver.type();
        if (member.arguments() == null) {
            return property(member, receiver, name);
        }
        int count = member.arguments().argument().size();
        List<Value> arguments = arguments(member.arguments(), receiver);
        return type == Object.class
                ? code.call(member, DynamicCall.ofMethod(name, count), arguments)
                : code.call(
                        member,
                        found(member, Allowlist.method(type, name, count), type, name + "/" + count),
                        arguments);
    }

    private Value property(ParserRuleContext at, Value receiver, String name) {
        Class<?> type = receiver.type();
        List<Value> arguments = List.of(code.meter, receiver);
        if (type == Object.class || type.isArray() || Character.isDigit(name.charAt(0))) {
            Value value = code.call(at, DynamicCall.ofProperty(name), arguments);
            return type.isArray() && name.equals("length") ? code.convert(at, value, int.class, false) : value;
        }
        return Map.class.isAssignableFrom(type)
                ? expressions.element(at, receiver, code.constant(String.class, name))
                : code.call(at, found(at, Allowlist.getter(type, name), type, name), arguments);
    }
}
