package io.cleave.simulation.cluster;

import io.cleave.engine.schema.format.AutomaticIds;
import io.cleave.engine.support.memory.RequestMemory;
import io.cleave.model.topology.Node;
import io.cleave.node.cluster.config.NodeFolder;
import io.cleave.node.cluster.config.NodeProperties;
import io.cleave.node.cluster.load.LoadMeter;
import io.cleave.node.cluster.topology.LocalTopology;
import io.cleave.node.cluster.topology.NodeVitals;
import io.cleave.node.coordination.status.WorkCounters;
import io.cleave.node.shard.core.Cores;
import io.cleave.node.shard.repository.BackupProperties;
import io.cleave.simulation.machine.Host;
import io.cleave.simulation.machine.SimulatedDisk;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.stream.Stream;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.AutowireCapableBeanFactory;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.ClassPathScanningCandidateComponentProvider;
import org.springframework.util.ClassUtils;

/** A data node from its storage up to the routing of documents, as Spring would wire it. Its disk outlives its process. */
public final class SimulatedNode {
    /** The process died before it could answer. */
    public static final class Died extends RuntimeException {
        Died() {
            super(null, null, false, false);
        }
    }

    /** These need the real machine. */
    private static final Set<String> LEFT_OUT = Set.of("CoreMeters", "PacedMergeThreads");

    private static final List<Class<?>> COMPONENTS = Stream.of("storage", "shard", "coordination.routing")
            .flatMap(layer -> new ClassPathScanningCandidateComponentProvider(true)
                    .findCandidateComponents("io.cleave.node." + layer).stream())
            .<Class<?>>map(found ->
                    ClassUtils.resolveClassName(found.getBeanClassName(), SimulatedNode.class.getClassLoader()))
            .filter(type -> !LEFT_OUT.contains(type.getSimpleName()))
            .sorted(Comparator.comparing(Class::getName))
            .toList();

    private final String name;
    private final SimulatedCluster cluster;
    private SimulatedDisk disk = new SimulatedDisk();
    private Host host;
    private DefaultListableBeanFactory beans;
    private SimulatedTransport transport;

    SimulatedNode(String name, SimulatedCluster cluster) {
        this.name = name;
        this.cluster = cluster;
        start();
    }

    public String name() {
        return name;
    }

    public Host host() {
        return host;
    }

    public Path folder() {
        return disk.root();
    }

    SimulatedTransport transport() {
        return transport;
    }

    public boolean isUp() {
        return beans != null && !host.isDead();
    }

    public void start() {
        beans = null;
        Host booting = new Host(name, cluster.scheduler);
        host = booting;
        booting.start(() -> {
            try {
                boot(booting);
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        });
    }

    private void boot(Host booting) throws IOException {
        NodeProperties properties = new NodeProperties(
                name,
                "password",
                "secret",
                new NodeProperties.Identity(name, "default", Map.of(), null, 0, Set.of(Node.Role.DATA)),
                List.of(URI.create(SimulatedControlPlane.NAME)));
        NodeFolder folder = new NodeFolder(disk.root());
        LocalTopology topologies = new LocalTopology(properties, folder);
        SimulatedControlLink link = new SimulatedControlLink(cluster, topologies);
        SimulatedTransport wired = new SimulatedTransport(cluster, booting, topologies);
        DefaultListableBeanFactory factory = new DefaultListableBeanFactory();
        Stream.of(
                        properties,
                        folder,
                        topologies,
                        link,
                        wired,
                        new SimulatedMergeThreads(),
                        new CompositeMeterRegistry(),
                        new RequestMemory(),
                        new AutomaticIds(cluster.scheduler.random()),
                        new NodeVitals(),
                        new LoadMeter(),
                        new WorkCounters(topologies),
                        new SimulatedPipelines(),
                        new Binder().bindOrCreate("backup", BackupProperties.class))
                .forEach(given -> factory.registerSingleton(given.getClass().getName(), given));
        for (Class<?> type : COMPONENTS) {
            RootBeanDefinition definition = new RootBeanDefinition(type);
            definition.setAutowireMode(AutowireCapableBeanFactory.AUTOWIRE_CONSTRUCTOR);
            factory.registerBeanDefinition(type.getName(), definition);
        }
        factory.preInstantiateSingletons();
        Cores cores = factory.getBean(Cores.class);
        Scans.serve(wired, cores);
        transport = wired;
        cluster.network.listen(booting);
        link.start(booting);
        cores.start();
        beans = factory;
    }

    public void losePower() throws IOException {
        host.kill();
        disk = disk.afterPowerCut(cluster.scheduler.random());
    }

    /** Runs a client's request in this process, and throws {@link Died} if that ends first. */
    public <T> T ask(Function<BeanFactory, T> request) {
        BeanFactory serving = beans;
        try {
            return host.run(() -> request.apply(serving), Died::new).join();
        } catch (CompletionException failure) {
            throw failure.getCause() instanceof RuntimeException cause ? cause : failure;
        }
    }
}
