package io.cleave.control.rebalance;

import io.cleave.control.decision.LossAcceptance;
import io.cleave.control.leader.ActiveLeader;
import io.cleave.control.leader.Leader;
import io.cleave.control.placement.Refusal;
import java.util.Optional;
import java.util.Set;
import org.springframework.stereotype.Component;
import org.springframework.util.StringUtils;

/** The ways back that only an operator may choose, because a wrong choice loses data. */
@Component
final class Recoveries {
    private final Leader leader;

    Recoveries(Leader leader) {
        this.leader = leader;
    }

    Answer acceptLoss(Parameters parameters) {
        String name = parameters.required("collection");
        int number = parameters.requiredNumber("shard", 0, Integer.MAX_VALUE);
        Optional<String> node = parameters.optional("node");
        boolean empty = parameters.flag("empty");
        parameters.requireNoMore();
        ActiveLeader activeLeader = leader.activeLeader();
        return activeLeader.decide(draft -> {
            LossAcceptance loss = new LossAcceptance(
                    draft, activeLeader.membership(), Names.collection(draft.topology(), name), number);
            if (node.isPresent() == empty) {
                throw Refusal.of(
                        "give either [node], one of the stale copies %s, or empty=true".formatted(loss.staleCopies()));
            }
            node.ifPresentOrElse(given -> loss.restartFrom(Names.node(draft.topology(), given)), loss::restartEmpty);
            return Answer.of("collection", name).and("shard", number);
        });
    }

    Answer adopt(Parameters parameters) {
        Set<String> without = StringUtils.commaDelimitedListToSet(
                parameters.optional("without").orElse(""));
        parameters.requireNoMore();
        return Answer.of("adopted_version", leader.activeLeader().adopt(without));
    }
}
