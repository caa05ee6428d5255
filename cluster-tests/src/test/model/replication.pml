/*
 * One shard with two copies, and a target that takes over from it. Spin explores every order of their steps.
 *
 * A copy acts on its own view of the topology, which may be stale for any length of time: that stands for pauses and
 * partitions. A crash loses what was not fsynced. A proposal may reach the control plane late, even after its sender
 * has crashed. Reads and leases, which rest on clocks, are left out.
 *
 * Without -DCUT_OVER the shard is never retired. With it the bounds are tighter, since the target multiplies the states.
 *
 * Each of -DACK_EARLY, -DPROMOTE_STALE, -DSKIP_SEAL, -DSAME_EPOCH and -DFORGET_ADMISSION puts in a bug that the
 * assertions must find.
 */
#define WRITES 1
#define TERMS 2
#define CRASHES 1
#ifdef CUT_OVER
#define REVISIONS 1
#else
#define REVISIONS 3
#endif
#define LOG (WRITES + TERMS + CRASHES + 1)

/* An entry's value is one write's bit, or one of these. */
#define OPENING 0
#define SEAL 128
#define NONE 255

typedef Topology { byte term; byte revision; bit primary; bool replicaInSync; bool retired };

typedef Copy {
  Topology view;
  /* On disk. */
  byte length; byte synced; byte epoch[LOG]; byte value[LOG]; byte holds; byte starts; byte admittingAt;
  /* In memory. */
  byte leads; byte joined; bool requires; byte peerHas; byte committed
};

Topology topology;
Copy copy[2];
/* The proposal on its way to the control plane. */
byte proposedAt = NONE; bool proposedInSync;
byte issued, crashes, acknowledged;
byte cursor, targetHolds; bool targetServes;
hidden byte at;

#define me copy[n]
#define peer copy[1 - n]
#define isNewer(a, b) (a.revision > b.revision || (a.retired && !b.retired))
#define isInSync(c) (topology.primary == c || topology.replicaInSync)
#define mayBeInSync (me.view.replicaInSync || me.admittingAt == me.view.revision)
#define isOpen (me.leads && me.committed > 0 && me.epoch[me.committed - 1] == me.leads)

#define append(c, e, v) c.epoch[c.length] = e; c.value[c.length] = v; c.holds = c.holds | (v); c.length++

#define truncate(c, kept) \
  do \
  :: c.length > kept -> \
     c.length--; c.holds = c.holds & ~c.value[c.length]; c.epoch[c.length] = 0; c.value[c.length] = 0 \
  :: else -> break \
  od; \
  c.synced = c.length

#define stepDown(c) c.leads = 0; c.requires = false; c.peerHas = 0; c.committed = 0

#define adopt(c, newer) \
  if :: c.view.term != newer.term -> stepDown(c) :: else fi; \
  c.view.term = newer.term; c.view.revision = newer.revision; c.view.primary = newer.primary; \
  c.view.replicaInSync = newer.replicaInSync; c.view.retired = newer.retired

/* A position is committed, and its write acknowledged, once every required copy has fsynced it. */
#ifdef ACK_EARLY
#define mayCommit (me.committed < me.synced)
#else
#define mayCommit (me.committed < me.synced && (!me.requires || me.committed < me.peerHas))
#endif

proctype Core(bit n) {
end:
  do
  :: d_step { isNewer(topology, me.view) -> adopt(me, topology) }
  :: d_step { /* Open as the primary, in a new epoch. */
       !me.leads && me.view.primary == n ->
#ifndef SAME_EPOCH
       me.starts++;
#endif
       me.leads = 8 * me.view.term + me.starts; me.requires = mayBeInSync;
       append(me, me.leads, OPENING) }
  :: d_step { /* Take a write. It may have been admitted just before the shard was retired. */
       isOpen && !(me.holds & SEAL) && issued < WRITES -> append(me, me.leads, 1 << issued); issued++ }
  :: d_step { isOpen && me.view.retired && !(me.holds & SEAL) -> append(me, me.leads, SEAL) }
  :: d_step { me.synced < me.length -> me.synced = me.length }
  :: d_step { /* Send the next entry on which the logs do not agree. The message carries the topology. */
       me.leads && me.peerHas < me.length ->
       if :: isNewer(me.view, peer.view) -> adopt(peer, me.view) :: else fi;
       if
       :: peer.view.term == me.view.term && peer.joined <= me.leads ->
          peer.joined = me.leads;
          at = (me.length < peer.length -> me.length : peer.length);
          do :: at > 0 && me.epoch[at - 1] != peer.epoch[at - 1] -> at-- :: else -> break od;
          if :: at < me.length -> truncate(peer, at); append(peer, me.epoch[at], me.value[at]); at++ :: else fi;
          peer.synced = peer.length; me.peerHas = at
       :: else
       fi }
  :: d_step { me.leads && mayCommit -> acknowledged = acknowledged | (me.value[me.committed] & ~SEAL); me.committed++ }
  :: d_step { /* Wait for a replica before asking to admit it, or stop once no admission can land. */
       me.leads && !mayBeInSync -> me.requires = !me.requires }
  :: d_step { /* Ask to admit it. */
       isOpen && me.requires && !me.view.replicaInSync && me.peerHas >= me.committed ->
       me.admittingAt = me.view.revision; proposedAt = me.view.revision; proposedInSync = true }
  :: d_step { /* Give it up. */
       me.leads && mayBeInSync -> proposedAt = me.view.revision; proposedInSync = false }
  :: d_step { /* Crash and restart. */
       crashes < CRASHES -> crashes++; truncate(me, me.synced); stepDown(me); me.joined = 0;
#ifdef FORGET_ADMISSION
       me.admittingAt = NONE
#endif
     }
#ifdef CUT_OVER
  :: d_step { /* The target reads a committed entry from whichever copy believes that it leads. */
       isOpen && !targetServes && cursor < me.committed ->
       targetHolds = targetHolds | me.value[cursor]; cursor++ }
#endif
  od
}

#ifdef PROMOTE_STALE
#define mayPromote true
#else
#define mayPromote topology.replicaInSync
#endif

#ifdef SKIP_SEAL
#define mayServe topology.retired
#else
#define mayServe (targetHolds & SEAL)
#endif

proctype ControlPlane() {
end:
  do
  :: d_step { proposedAt == topology.revision && topology.revision < REVISIONS ->
       topology.replicaInSync = proposedInSync; topology.revision++; proposedAt = NONE }
  :: d_step { /* A failover drops the old primary from the in-sync set. */
       mayPromote && topology.term < TERMS && topology.revision < REVISIONS ->
       topology.term++; topology.revision++; topology.primary = 1 - topology.primary; topology.replicaInSync = false }
  :: d_step { /* A hand-over keeps it. */
       topology.replicaInSync && topology.term < TERMS && topology.revision < REVISIONS ->
       topology.term++; topology.revision++; topology.primary = 1 - topology.primary }
#ifdef CUT_OVER
  :: d_step { !topology.retired -> topology.retired = true }
  :: d_step { !targetServes && mayServe -> targetServes = true }
#endif
  od
}

#define lacks(holds) ((acknowledged & ~(holds)) != 0)

init {
  atomic {
    topology.term = 1; topology.replicaInSync = true;
    adopt(copy[0], topology); adopt(copy[1], topology);
    copy[0].admittingAt = NONE; copy[1].admittingAt = NONE;
    run Core(0); run Core(1); run ControlPlane()
  }
end:
  if
  :: atomic { isInSync(0) && lacks(copy[0].holds) -> assert(false) }
  :: atomic { isInSync(1) && lacks(copy[1].holds) -> assert(false) }
  :: atomic { targetServes && lacks(targetHolds) -> assert(false) }
  fi
}
