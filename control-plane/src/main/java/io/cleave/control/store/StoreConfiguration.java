package io.cleave.control.store;

import javax.sql.DataSource;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.hibernate.autoconfigure.HibernatePropertiesCustomizer;
import org.springframework.boot.jdbc.autoconfigure.DataSourceProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

@Configuration(proxyBeanMethods = false)
@EnableConfigurationProperties(DataSourceProperties.class)
class StoreConfiguration {
    @Bean
    Database database(DataSourceProperties properties, Folder folder) {
        return new Database(properties, folder);
    }

    @Bean(destroyMethod = "")
    DataSource dataSource(Database database) {
        return database.dataSource();
    }

    /** Tells Hibernate what it would otherwise connect to find out. */
    @Bean
    HibernatePropertiesCustomizer offlineBoot(Database database) {
        return properties -> {
            properties.put("hibernate.boot.allow_jdbc_metadata_access", false);
            properties.put("jakarta.persistence.database-product-name", database.isEmbedded() ? "H2" : "PostgreSQL");
        };
    }
}
