package io.cleave.node.coordination.documents;

import io.cleave.engine.schema.format.AutomaticIds;
import java.security.SecureRandom;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** No two processes may ever make the same id. */
@Configuration(proxyBeanMethods = false)
final class IdsConfiguration {
    @Bean
    AutomaticIds automaticIds() {
        return new AutomaticIds(new SecureRandom());
    }
}
