package io.cleave.engine.script.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.invoke.MethodHandle;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class AllowlistTest {
    @Test
    void everyMemberExistsAndNoneLeadsOutOfTheSandbox() {
        List<MethodHandle> members = Allowlist.listed().stream()
                .flatMap(type -> Allowlist.own(type).values().stream())
                .map(Supplier::get)
                .toList();
        assertThat(members).hasSizeGreaterThan(800);
        assertThat(members)
                .map(member -> member.type().toMethodDescriptorString().replace('/', '.'))
                .noneMatch(
                        name -> name.matches(
                                ".*java\\.(io|net|nio\\.file|lang\\.(reflect|invoke|Class;|ClassLoader|Thread|Process|Module|Runtime;)|util\\.concurrent).*"));
    }
}
