package io.cleave.engine.script.compiler;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.script.runtime.Arithmetic;
import io.cleave.engine.script.runtime.Handles;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.OperatorInstruction;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.antlr.v4.runtime.ParserRuleContext;

/** The operators. On primitives they are the JVM's instructions, and on anything else calls that look at the values. */
final class Operations {
    /** The jump that is taken when a comparison does not hold. */
    private static final Map<String, Opcode> UNLESS =
            Map.of("<", Opcode.IFGE, "<=", Opcode.IFGT, ">", Opcode.IFLE, ">=", Opcode.IFLT, "==", Opcode.IFNE);

    private static final Map<Arithmetic, String> INSTRUCTIONS = Map.of(
            Arithmetic.SUBTRACT,
            "SUB",
            Arithmetic.MULTIPLY,
            "MUL",
            Arithmetic.DIVIDE,
            "DIV",
            Arithmetic.REMAINDER,
            "REM",
            Arithmetic.SHIFT_LEFT,
            "SHL",
            Arithmetic.SHIFT_RIGHT,
            "SHR",
            Arithmetic.SHIFT_UNSIGNED,
            "USHR");

    private final Code code;
    private final CodeBuilder out;

    Operations(Code code) {
        this.code = code;
        out = code.out;
    }

    Value unary(ParserRuleContext at, String symbol, Value operand) {
        return switch (symbol) {
            case "!" -> code.either(code.unless(at, operand), truth(false), truth(true));
            case "~" -> binary(at, "^", operand, code.constant(int.class, -1));
            default -> binary(at, "*", operand, code.constant(int.class, symbol.equals("-") ? -1 : 1));
        };
    }

    private Value truth(boolean value) {
        return code.constant(boolean.class, value);
    }

    Value binary(ParserRuleContext at, String symbol, Value left, Value right) {
        Arithmetic arithmetic = Arithmetic.of(symbol);
        return arithmetic != null
                ? arithmetic(at, arithmetic, left, right)
                : switch (symbol) {
                    case "&&" ->
                        code.either(code.unless(at, left), code.convert(at, right, boolean.class, false), truth(false));
                    case "||" ->
                        code.either(code.unless(at, left), truth(true), code.convert(at, right, boolean.class, false));
                    case "?:" -> elvis(at, left, right);
                    case "=~", "==~" ->
                        code.operator(at, "matches", code.meter, right, left, truth(symbol.equals("==~")));
                    case "!=", "!==" -> unary(at, "!", binary(at, "=" + symbol.substring(1), left, right));
                    case "==", "===" -> equality(at, symbol.equals("==="), left, right);
                    default ->
                        left.isNumber() && right.isNumber()
                                ? comparison(at, symbol, left, right)
                                : comparison(
                                        at,
                                        symbol,
                                        code.operator(at, "difference", left, right),
                                        code.zero(double.class));
                };
    }

    Value choice(ParserRuleContext at, Consumer<Label> test, Value first, Value second) {
        Class<?> type = first.type() == second.type()
                ? first.type()
                : first.isNumber() && second.isNumber() ? Code.promoted(first.type(), second.type()) : Object.class;
        return code.either(test, code.convert(at, first, type, false), code.convert(at, second, type, false));
    }

    private Value elvis(ParserRuleContext at, Value left, Value right) {
        Value fallback = code.convert(at, right, Object.class, false);
        return code.convert(at, left, Object.class, false).then(Object.class, () -> {
            Label end = out.newLabel();
            out.dup().ifnonnull(end).pop();
            fallback.emit();
            out.labelBinding(end);
        });
    }

    private Value equality(ParserRuleContext at, boolean identity, Value left, Value right) {
        if (left.isNumber() && right.isNumber()) {
            return comparison(at, "==", left, right);
        }
        if (!identity || left.type().isPrimitive() || right.type().isPrimitive()) {
            return code.operator(at, "equal", code.meter, left, right);
        }
        return code.either(
                otherwise -> left.then(
                                void.class,
                                right.then(void.class, () -> out.if_acmpne(otherwise))
                                        .push())
                        .emit(),
                truth(true),
                truth(false));
    }

    private Value comparison(ParserRuleContext at, String symbol, Value left, Value right) {
        Class<?> promoted = Code.promoted(left.type(), right.type());
        Class<?> type = promoted == int.class ? long.class : promoted;
        Value first = code.convert(at, left, type, false);
        Value second = code.convert(at, right, type, false);
        return code.either(
                otherwise -> {
                    first.emit();
                    second.emit();
                    // No comparison holds for NaN, so it counts as greater for one and as less for the other.
                    out.with(OperatorInstruction.of(
                            type == long.class
                                    ? Opcode.LCMP
                                    : instruction(type, symbol.startsWith("<") ? "CMPG" : "CMPL")));
                    out.branch(requireNonNull(UNLESS.get(symbol)), otherwise);
                },
                truth(true),
                truth(false));
    }

    private Value arithmetic(ParserRuleContext at, Arithmetic operator, Value left, Value right) {
        boolean bitwise = operator.isLogical() || operator.isShift();
        if (operator == Arithmetic.ADD && (left.type() == String.class || right.type() == String.class)) {
            return code.operator(at, "concat", code.meter, left, right);
        }
        if (operator.isLogical() && left.type() == boolean.class && right.type() == boolean.class) {
            return instruction(operator, left, right);
        }
        if (left.isNumber() && right.isNumber()) {
            Class<?> type = Code.promoted(left.type(), right.type());
            if (bitwise && (type == float.class || type == double.class)) {
                throw Code.mistake(at, "cannot apply a bitwise operator to a decimal");
            }
            return operator.isShift()
                    ? instruction(
                            operator,
                            code.convert(at, left, Code.promoted(left.type(), int.class), false),
                            code.convert(at, right, int.class, true))
                    : instruction(operator, code.convert(at, left, type, false), code.convert(at, right, type, false));
        }
        if (!bitwise && operator != Arithmetic.ADD && (left.type() == double.class || right.type() == double.class)) {
            return instruction(
                    operator,
                    code.convert(at, left, double.class, false),
                    code.convert(at, right, double.class, false));
        }
        return code.call(at, Handles.of(Arithmetic.class, "apply").bindTo(operator), List.of(code.meter, left, right));
    }

    private Value instruction(Arithmetic operator, Value left, Value right) {
        Opcode opcode = instruction(
                left.type() == boolean.class ? int.class : left.type(),
                INSTRUCTIONS.getOrDefault(operator, operator.name()));
        return left.then(left.type(), () -> {
            right.emit();
            out.with(OperatorInstruction.of(opcode));
        });
    }

    private static Opcode instruction(Class<?> type, String name) {
        return Opcode.valueOf(Character.toUpperCase(type.getName().charAt(0)) + name);
    }
}
