package io.cleave.tests.console;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.ClassOrderer;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestClassOrder;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Takes one cluster from empty through busy to unhealthy, in a browser. Some chapters are left to a long run, since a browser is slow. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestClassOrder(ClassOrderer.OrderAnnotation.class)
abstract class Journey {
    Site site;

    abstract Site open(Path scratch) throws Exception;

    @BeforeAll
    void start(@TempDir Path scratch) throws Exception {
        site = open(scratch);
    }

    @AfterAll
    void stop() {
        site.close();
    }

    @Nested
    @Order(1)
    class WithCollections extends CollectionJobs {
        WithCollections() {
            super(Journey.this.site);
        }
    }

    @Nested
    @Order(2)
    @Tag("long")
    class AsAdministrator extends AdministratorJobs {
        AsAdministrator() {
            super(Journey.this.site);
        }
    }

    @Nested
    @Order(3)
    @Tag("long")
    class ByMistake extends Mistakes {
        ByMistake() {
            super(Journey.this.site);
        }
    }

    @Nested
    @Order(4)
    class WithSingleSignOn extends SignOnJobs {
        WithSingleSignOn() {
            super(Journey.this.site);
        }
    }

    @Nested
    @Order(5)
    @Tag("long")
    class InTrouble extends Trouble {
        InTrouble() {
            super(Journey.this.site);
        }
    }
}
