-- The ids of the nodes' requests that a version carried out, so that a new leader can tell a retry from a first try.
alter table journal add column requests varchar not null default '';
