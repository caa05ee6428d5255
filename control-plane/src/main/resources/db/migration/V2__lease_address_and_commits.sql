-- Where the holder serves, so that a standby can pass calls on.
alter table lease add column address varchar not null default '';

-- Counts the holder's transactions. A dump that is restored under it has the same epoch, but an earlier count.
alter table lease add column commits bigint not null default 0;
