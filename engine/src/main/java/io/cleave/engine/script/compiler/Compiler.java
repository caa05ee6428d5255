package io.cleave.engine.script.compiler;

import io.cleave.engine.script.runtime.Allowlist;
import io.cleave.engine.script.runtime.Meter;
import io.cleave.engine.script.runtime.Program;
import io.cleave.engine.script.syntax.PainlessParser.FunctionContext;
import io.cleave.engine.script.syntax.PainlessParser.ScriptContext;
import io.cleave.engine.script.syntax.Parsing;
import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.DynamicCallSiteDesc;
import java.lang.constant.MethodHandleDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Compiles one script to a hidden class, which is unloaded once nothing uses it. */
public final class Compiler {
    static final ClassDesc METER = ClassDesc.of(Meter.class.getName());

    private static final ClassDesc SCRIPT = ClassDesc.of(Compiler.class.getPackageName(), "Compiled");
    private static final DirectMethodHandleDesc LINK = ConstantDescs.ofCallsiteBootstrap(
            ClassDesc.of(Compiler.class.getName()), "link", ConstantDescs.CD_CallSite, ConstantDescs.CD_int);

    /** A static method of the class. Its first parameter is the meter. */
    record Routine(String name, MethodType type) {
        MethodTypeDesc descriptor() {
            return type.erase()
                    .changeParameterType(0, Meter.class)
                    .describeConstable()
                    .orElseThrow();
        }

        void call(CodeBuilder code) {
            code.invokestatic(SCRIPT, name, descriptor());
        }

        DirectMethodHandleDesc handle() {
            return MethodHandleDesc.ofMethod(DirectMethodHandleDesc.Kind.STATIC, SCRIPT, name, descriptor());
        }
    }

    final Class<?> execution;
    final Set<String> variables = new HashSet<>();

    /** The script's own functions, by name and number of parameters. */
    final Map<String, Routine> functions = new HashMap<>();

    private final List<CallSite> sites = new ArrayList<>();
    private final Deque<Consumer<ClassBuilder>> unwritten = new ArrayDeque<>();
    private int routines;

    private Compiler(Class<?> execution) {
        this.execution = execution;
    }

    /** Throws a {@link Parsing.Mistake} for a script that is wrong. */
    public static Program compile(String source, Class<? extends Meter> execution) {
        ScriptContext script = Parsing.parse(source, name -> Allowlist.type(name) != null);
        Compiler compiler = new Compiler(execution);
        script.function().forEach(compiler::declare);
        Routine main = compiler.define(
                MethodType.methodType(Object.class, Meter.class),
                code -> new Statements(code).body(script.statement(), true));
        try {
            Class<?> compiled = MethodHandles.lookup()
                    .defineHiddenClassWithClassData(compiler.assemble(main), compiler.sites, true)
                    .lookupClass();
            return new Program((Program.Body) compiled.getConstructor().newInstance(), Set.copyOf(compiler.variables));
        } catch (ReflectiveOperationException failure) {
            throw new IllegalStateException(failure);
        }
    }

    private void declare(FunctionContext function) {
        List<Class<?>> parameters = function.parameter().stream()
                .<Class<?>>map(parameter -> Code.type(parameter.type()))
                .toList();
        if (parameters.size() > Code.MAX_PARAMETERS) {
            throw Code.mistake(function, "a function may have at most %d parameters", Code.MAX_PARAMETERS);
        }
        Class<?> result = function.type().getText().equals("void") ? void.class : Code.type(function.type());
        Routine routine =
                define(MethodType.methodType(result, parameters).insertParameterTypes(0, Meter.class), code -> {
                    for (int i = 0; i < parameters.size(); i++) {
                        code.declare(
                                function.parameter(i).ID().getSymbol(),
                                new Code.Local(parameters.get(i), code.out.parameterSlot(i + 1), false));
                    }
                    new Statements(code).body(function.block().statement(), result != void.class);
                });
        if (functions.put(function.ID().getText() + "/" + parameters.size(), routine) != null) {
            throw Code.mistake(
                    function,
                    "the function [%s] is defined twice",
                    function.ID().getText());
        }
    }

    /** Adds a method, whose code is written once the current one's is. */
    Routine define(MethodType type, Consumer<Code> body) {
        Routine routine = new Routine("routine" + routines++, type);
        unwritten.add(script -> script.withMethodBody(
                routine.name,
                routine.descriptor(),
                ClassFile.ACC_STATIC,
                out -> body.accept(new Code(this, out, type.returnType()))));
        return routine;
    }

    private byte[] assemble(Routine main) {
        try {
            return ClassFile.of().build(SCRIPT, script -> {
                script.withFlags(ClassFile.ACC_PUBLIC | ClassFile.ACC_FINAL)
                        .withInterfaceSymbols(ClassDesc.of(Program.Body.class.getName()));
                script.withMethodBody(
                        ConstantDescs.INIT_NAME,
                        ConstantDescs.MTD_void,
                        ClassFile.ACC_PUBLIC,
                        out -> out.aload(0)
                                .invokespecial(ConstantDescs.CD_Object, ConstantDescs.INIT_NAME, ConstantDescs.MTD_void)
                                .return_());
                script.withMethodBody("run", main.descriptor(), ClassFile.ACC_PUBLIC, out -> {
                    main.call(out.aload(1));
                    out.areturn();
                });
                while (!unwritten.isEmpty()) {
                    unwritten.remove().accept(script);
                }
            });
        } catch (IllegalArgumentException failure) {
            throw new Parsing.Mistake(
                    0,
                    "the script is too large to compile: "
                            + String.valueOf(failure.getMessage())
                                    .lines()
                                    .findFirst()
                                    .orElse(""));
        }
    }

    /** The instruction that calls a site. */
    DynamicCallSiteDesc instructionFor(CallSite site) {
        sites.add(site);
        return DynamicCallSiteDesc.of(
                LINK, "call", site.type().describeConstable().orElseThrow(), sites.size() - 1);
    }

    /** The JVM calls this the first time that it meets such an instruction. */
    static CallSite link(MethodHandles.Lookup script, String name, MethodType type, int index)
            throws IllegalAccessException {
        return MethodHandles.classDataAt(script, ConstantDescs.DEFAULT_NAME, CallSite.class, index);
    }
}
