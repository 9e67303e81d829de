-- These lead from an individual to its children.
CREATE INDEX individuals_by_parent ON individuals (run_id, parent);
CREATE INDEX individuals_by_second_parent ON individuals (run_id, second_parent) WHERE second_parent IS NOT NULL;
