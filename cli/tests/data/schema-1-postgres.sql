-- A database of schema 1, dumped. It has the run "old", with three generations.
CREATE TABLE public._sqlx_migrations (
    version bigint NOT NULL,
    description text NOT NULL,
    installed_on timestamp with time zone DEFAULT now() NOT NULL,
    success boolean NOT NULL,
    checksum bytea NOT NULL,
    execution_time bigint NOT NULL
);
CREATE TABLE public.champions (
    run_id bigint NOT NULL,
    generation bigint NOT NULL,
    genome bytea NOT NULL
);
ALTER TABLE ONLY public.champions ALTER COLUMN genome SET STORAGE EXTERNAL;
CREATE TABLE public.checkpoints (
    run_id bigint NOT NULL,
    generation bigint NOT NULL,
    state bytea NOT NULL
);
ALTER TABLE ONLY public.checkpoints ALTER COLUMN state SET STORAGE EXTERNAL;
CREATE TABLE public.curve_points (
    run_id bigint NOT NULL,
    generation bigint NOT NULL,
    subject text NOT NULL,
    opponent text NOT NULL,
    wins bigint NOT NULL,
    draws bigint NOT NULL,
    losses bigint NOT NULL,
    mean_payoff double precision NOT NULL,
    score_low double precision,
    score_high double precision
);
CREATE TABLE public.disputes (
    run_id bigint NOT NULL,
    generation bigint NOT NULL,
    game bigint NOT NULL,
    worker_id bigint NOT NULL,
    ply bigint NOT NULL,
    claimed_outcome bigint NOT NULL,
    outcome bigint NOT NULL
);
CREATE TABLE public.runs (
    id bigint NOT NULL,
    name text NOT NULL,
    method text NOT NULL,
    variant text NOT NULL,
    seed text NOT NULL,
    config text NOT NULL,
    state text NOT NULL,
    reason text,
    revision bigint DEFAULT 0 NOT NULL,
    generations bigint DEFAULT 0 NOT NULL,
    settled bigint DEFAULT 0 NOT NULL,
    games bigint DEFAULT 0 NOT NULL,
    seconds double precision DEFAULT 0 NOT NULL,
    engine_version bigint NOT NULL,
    created_at bigint NOT NULL,
    attended_at bigint,
    CONSTRAINT runs_check CHECK ((settled <= generations)),
    CONSTRAINT runs_state_check CHECK ((state = ANY (ARRAY['running'::text, 'paused'::text, 'done'::text, 'failed'::text])))
);
CREATE TABLE public.workers (
    id bigint NOT NULL,
    name text NOT NULL,
    kernel text NOT NULL,
    threads bigint NOT NULL,
    games bigint NOT NULL,
    played bigint NOT NULL,
    busy_seconds double precision NOT NULL,
    last_seen bigint NOT NULL,
    shut_out text
);
CREATE VIEW public.dispute_history AS
 SELECT r.name AS run,
    d.generation,
    d.game,
    w.name AS worker,
    d.ply,
    d.claimed_outcome,
    d.outcome
   FROM ((public.disputes d
     JOIN public.runs r ON ((r.id = d.run_id)))
     LEFT JOIN public.workers w ON ((w.id = d.worker_id)));
CREATE TABLE public.games (
    run_id bigint NOT NULL,
    generation bigint NOT NULL,
    game bigint NOT NULL,
    first_individual bigint,
    second_individual bigint,
    worker_id bigint NOT NULL,
    outcome bigint NOT NULL,
    plies bigint NOT NULL,
    purpose text NOT NULL,
    first_label text,
    second_label text,
    ending text NOT NULL,
    moves bytea NOT NULL
);
CREATE VIEW public.game_history AS
 SELECT r.name AS run,
    g.generation,
    g.game,
    g.purpose,
    COALESCE(g.first_label, (g.first_individual)::text) AS first_player,
    COALESCE(g.second_label, (g.second_individual)::text) AS second_player,
    g.outcome,
    g.plies,
    g.ending,
    w.name AS worker,
    g.first_individual,
    g.second_individual
   FROM ((public.games g
     JOIN public.runs r ON ((r.id = g.run_id)))
     LEFT JOIN public.workers w ON ((w.id = g.worker_id)));
CREATE TABLE public.generations (
    run_id bigint NOT NULL,
    generation bigint NOT NULL,
    games bigint NOT NULL,
    draws bigint NOT NULL,
    best_fitness double precision,
    mean_fitness double precision,
    champion bigint,
    seconds double precision NOT NULL,
    engine_version bigint NOT NULL,
    digest text NOT NULL
);
CREATE VIEW public.generation_history AS
 SELECT r.name AS run,
    g.generation,
    g.games,
    g.draws,
    g.best_fitness,
    g.mean_fitness,
    g.champion,
    g.seconds,
    g.digest,
    g.engine_version
   FROM (public.generations g
     JOIN public.runs r ON ((r.id = g.run_id)));
CREATE TABLE public.individuals (
    run_id bigint NOT NULL,
    individual bigint NOT NULL,
    generation bigint NOT NULL,
    parent bigint,
    second_parent bigint,
    king_value double precision NOT NULL,
    step_size double precision NOT NULL,
    genome_hash bytea NOT NULL
);
CREATE TABLE public.standings (
    run_id bigint NOT NULL,
    generation bigint NOT NULL,
    individual bigint NOT NULL,
    fitness double precision,
    rank bigint,
    survived boolean NOT NULL
);
CREATE VIEW public.individual_history AS
 SELECT r.name AS run,
    s.generation,
    s.individual,
    i.parent,
    i.second_parent,
    s.fitness,
    s.rank,
    s.survived,
    i.king_value,
    i.generation AS born,
    i.step_size,
    encode(i.genome_hash, 'hex'::text) AS genome
   FROM ((public.standings s
     JOIN public.runs r ON ((r.id = s.run_id)))
     JOIN public.individuals i ON (((i.run_id = s.run_id) AND (i.individual = s.individual))));
CREATE TABLE public.leadership (
    id bigint NOT NULL,
    epoch bigint NOT NULL,
    beat_at bigint NOT NULL,
    host text NOT NULL,
    local_url text NOT NULL,
    attended_only boolean NOT NULL,
    workers bigint NOT NULL,
    stalled_workers bigint NOT NULL,
    CONSTRAINT leadership_id_check CHECK ((id = 1))
);
CREATE TABLE public.matchups (
    run_id bigint NOT NULL,
    generation bigint NOT NULL,
    entrant bigint NOT NULL,
    other_entrant bigint NOT NULL,
    player text NOT NULL,
    opponent text NOT NULL,
    wins bigint NOT NULL,
    draws bigint NOT NULL,
    losses bigint NOT NULL,
    score double precision NOT NULL,
    elo double precision NOT NULL,
    elo_low double precision NOT NULL,
    elo_high double precision NOT NULL
);
CREATE VIEW public.match_history AS
 SELECT r.name AS run,
    m.entrant,
    m.player,
    m.opponent,
    ((m.wins + m.draws) + m.losses) AS games,
    m.wins,
    m.draws,
    m.losses,
    m.score,
    m.elo,
    m.elo_low,
    m.elo_high
   FROM (public.matchups m
     JOIN public.runs r ON ((r.id = m.run_id)));
CREATE VIEW public.performance_curve AS
 SELECT r.name AS run,
    c.generation,
    c.opponent,
    ((c.wins + c.draws) + c.losses) AS games,
    c.wins,
    c.draws,
    c.losses,
    c.mean_payoff,
    c.subject,
    (((c.wins)::double precision + ((c.draws)::double precision / (2)::double precision)) / (((c.wins + c.draws) + c.losses))::double precision) AS score,
    c.score_low,
    c.score_high
   FROM (public.curve_points c
     JOIN public.runs r ON ((r.id = c.run_id)));
CREATE TABLE public.phases (
    run_id bigint NOT NULL,
    generation bigint NOT NULL,
    config text NOT NULL
);
CREATE TABLE public.ratings (
    run_id bigint NOT NULL,
    generation bigint NOT NULL,
    entrant bigint NOT NULL,
    player text NOT NULL,
    elo double precision NOT NULL,
    elo_low double precision NOT NULL,
    elo_high double precision NOT NULL
);
CREATE VIEW public.run_summary AS
 SELECT runs.name AS run,
    runs.method,
    runs.variant,
    (runs.seed)::numeric AS seed,
    runs.state,
    runs.generations,
    runs.games,
    (runs.config)::jsonb AS config,
    runs.seconds,
    runs.reason,
    to_timestamp(((runs.created_at / 1000))::double precision) AS created
   FROM public.runs;
ALTER TABLE public.runs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.runs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE VIEW public.tournament_history AS
 SELECT r.name AS run,
    t.entrant,
    t.player,
    t.elo,
    t.elo_low,
    t.elo_high
   FROM (public.ratings t
     JOIN public.runs r ON ((r.id = t.run_id)));
CREATE VIEW public.worker_activity AS
 SELECT workers.name AS worker,
    workers.kernel,
    workers.games,
    (((workers.threads * workers.played))::double precision / NULLIF(workers.busy_seconds, (0)::double precision)) AS games_per_second,
    to_timestamp(((workers.last_seen / 1000))::double precision) AS last_seen,
    workers.threads,
    workers.played,
    workers.busy_seconds,
    workers.shut_out
   FROM public.workers;
INSERT INTO public._sqlx_migrations VALUES (1, 'history', '2026-12-25 20:01:40.837055+00', true, '\x3ef315b316e224fa29b1c645c230ba45e673aeee3a2b92cee3563b67a494a165dad69fafd1eaeca8c052c2697ff6629e', 99383406);
INSERT INTO public.champions VALUES (1, 1, '\x010000010200000000405d004702c1fd3002af016f02deffb7fd93fdb9ffd8ff56fe4dfe07fedafd29014fff8300a502c6007b02d5fc15fdaf0131017cff7500b1ffc1028502c2020bfd80fd24feebfc47ff6b016c028202e1029f02d9ff670238fe3ffe110253023ffd2efef5fc3a01d50199ff34012efdf00011fe91019ffd19018ffd6afd3902a4ff19006bff3f0251fd82fde001');
INSERT INTO public.champions VALUES (1, 2, '\x0100000102005ba6af3f6d00fb026dfd8e02f702db01ed0034fd66fc4000eefea7fe27fe29ff40fd1f0155fff10085023a013d03a4fd51fea5004a01670194ffc4fff0020902580266fc18fdecfc3afebbff0702eb02e7024c04ca049000d80116fd86fc9302a302cffd31fe76fd7700770158ffa0ff4ffc7dff26feed01fefd47038cfc09fdee0181ffeaff06003403fbfc32ff7702');
INSERT INTO public.champions VALUES (1, 3, '\x0100000102005ba6af3f6d00fb026dfd8e02f702db01ed0034fd66fc4000eefea7fe27fe29ff40fd1f0155fff10085023a013d03a4fd51fea5004a01670194ffc4fff0020902580266fc18fdecfc3afebbff0702eb02e7024c04ca049000d80116fd86fc9302a302cffd31fe76fd7700770158ffa0ff4ffc7dff26feed01fefd47038cfc09fdee0181ffeaff06003403fbfc32ff7702');
INSERT INTO public.curve_points VALUES (1, 1, 'parents', 'heuristic', 0, 0, 4, -2, NULL, NULL);
INSERT INTO public.curve_points VALUES (1, 2, 'parents', 'heuristic', 2, 2, 0, 0.5, NULL, NULL);
INSERT INTO public.curve_points VALUES (1, 3, 'parents', 'heuristic', 1, 2, 1, -0.25, NULL, NULL);
INSERT INTO public.games VALUES (1, 1, 1, 1, 3, -3418873886921151202, 0, 73, 'selection', NULL, NULL, 'repetition', '\x01050602010105040404030600030002000302010201000001010001060304030000050108020801000007000000070107000600010109030605070709040601020002070004000105');
INSERT INTO public.games VALUES (1, 1, 2, 1, 3, -3418873886921151202, 0, 73, 'selection', NULL, NULL, 'repetition', '\x01050602010105040404030600030002000302010201000001010001060304030000050108020801000007000000070107000600010109030605070709040601020002070004000105');
INSERT INTO public.games VALUES (1, 1, 3, 2, 3, -3418873886921151202, -1, 38, 'selection', NULL, NULL, 'blocked', '\x0601060000020900050000010800000006000301010404000100000000030207000000040002');
INSERT INTO public.games VALUES (1, 1, 4, 2, 4, -3418873886921151202, -1, 48, 'selection', NULL, NULL, 'blocked', '\x060500010600000100000300000005000205010100050000020601010008000100040504010000030300020200010000');
INSERT INTO public.games VALUES (1, 1, 5, 3, 1, -3418873886921151202, 0, 65, 'selection', NULL, NULL, 'repetition', '\x0100040406030304010400020103030400030201020100000101000104020b0304030703000300010d040b05040003020000040302040302020402020004000205');
INSERT INTO public.games VALUES (1, 1, 6, 3, 1, -3418873886921151202, 0, 65, 'selection', NULL, NULL, 'repetition', '\x0100040406030304010400020103030400030201020100000101000104020b0304030703000300010d040b05040003020000040302040302020402020004000205');
INSERT INTO public.games VALUES (1, 1, 7, 4, 2, -3418873886921151202, 0, 78, 'selection', NULL, NULL, 'repetition', '\x060500010600000100000300000005000104000003040001030305000300020200000006010100010102000600040009000200000300010201010101010201000102010301010101010201010102');
INSERT INTO public.games VALUES (1, 1, 8, 4, 3, -3418873886921151202, -1, 40, 'selection', NULL, NULL, 'no_pieces', '\x06010600000209000500000108000000060004010500000002060200010000090002010b01000000');
INSERT INTO public.games VALUES (1, 1, 9, 1, NULL, -3418873886921151202, -1, 38, 'curve', NULL, 'heuristic', 'blocked', '\x0106030606050607050106040500000106040106020406040105040304040400000001000000');
INSERT INTO public.games VALUES (1, 2, 1, 1, 5, -3418873886921151202, 0, 80, 'selection', NULL, NULL, 'repetition', '\x0100050000030606000004080602050502030301050602020707000003050100020000050103040101020001040208000001060007020000010005000700060209040c00050104040403030403060301');
INSERT INTO public.games VALUES (1, 2, 2, 1, 6, -3418873886921151202, 0, 60, 'selection', NULL, NULL, 'repetition', '\x010506020105050204050405020100060002020401000004020200020403000103000404000205060200000008010301020300030002050200030500');
INSERT INTO public.games VALUES (1, 2, 3, 3, 6, -3418873886921151202, 0, 98, 'selection', NULL, NULL, 'repetition', '\x0105060204050106050304050101010001000000050306080701050105000000010204040401030200000000020703020204030002020305020002070104020705040206040002030402020004000202040102040404020704050206040202060403');
INSERT INTO public.games VALUES (1, 2, 4, 3, 6, -3418873886921151202, 0, 98, 'selection', NULL, NULL, 'repetition', '\x0105060204050106050304050101010001000000050306080701050105000000010204040401030200000000020703020204030002020305020002070104020705040206040002030402020004000202040102040404020704050206040202060403');
INSERT INTO public.games VALUES (1, 2, 5, 5, 6, -3418873886921151202, 0, 61, 'selection', NULL, NULL, 'repetition', '\x05010203040304050105030300020202000403000004000000020300010001000000010000000004000501000003010700000102010900020009000202');
INSERT INTO public.games VALUES (1, 2, 6, 5, 6, -3418873886921151202, 0, 61, 'selection', NULL, NULL, 'repetition', '\x05010203040304050105030300020202000403000004000000020300010001000000010000000004000501000003010700000102010900020009000202');
INSERT INTO public.games VALUES (1, 2, 7, 6, 5, -3418873886921151202, -1, 24, 'selection', NULL, NULL, 'blocked', '\x050103040403000300040507060200020102020103010000');
INSERT INTO public.games VALUES (1, 2, 8, 6, 5, -3418873886921151202, -1, 24, 'selection', NULL, NULL, 'blocked', '\x050103040403000300040507060200020102020103010000');
INSERT INTO public.games VALUES (1, 1, 10, NULL, 1, -3418873886921151202, 1, 55, 'curve', 'heuristic', NULL, 'no_pieces', '\x000506020104010306020302010301040003020102010000010100010b02040304030603000300010401090000010002060300000a0000');
INSERT INTO public.games VALUES (1, 1, 11, 2, NULL, -3418873886921151202, -1, 36, 'curve', NULL, 'heuristic', 'no_pieces', '\x060406000002090005000002040103000000000203010200020000000003010000020000');
INSERT INTO public.games VALUES (1, 1, 12, NULL, 2, -3418873886921151202, 1, 37, 'curve', 'heuristic', NULL, 'no_pieces', '\x0504000101020001000000000404000309030003000304020001060003010b020600000000');
INSERT INTO public.games VALUES (1, 3, 1, 3, 8, -3418873886921151202, 1, 45, 'selection', NULL, NULL, 'no_pieces', '\x01010001060200000407000707010b000507000100020102000002020003000000000201050000000201040000');
INSERT INTO public.games VALUES (1, 3, 2, 3, 7, -3418873886921151202, 1, 51, 'selection', NULL, NULL, 'no_pieces', '\x010004040603030401040004010503020003020102010000010000030303060305030701000100010600010000000c01000000');
INSERT INTO public.games VALUES (1, 3, 3, 5, 3, -3418873886921151202, 0, 94, 'selection', NULL, NULL, 'repetition', '\x05050600000206010103040501060003000202020104010101010000000100000000000000000001010501020104030002000600010004000101030003020402030603060308050003000104040401040401040404010101040101050400');
INSERT INTO public.games VALUES (1, 3, 4, 5, 8, -3418873886921151202, 1, 37, 'selection', NULL, NULL, 'blocked', '\x05010201000005050502000400000605000401010200000200000300020000000000060000');
INSERT INTO public.games VALUES (1, 3, 5, 7, 5, -3418873886921151202, 0, 55, 'selection', NULL, NULL, 'repetition', '\x01000404060303040104000201030102000200000201000500020000000603020204020000070303030005050101000603000606040001');
INSERT INTO public.games VALUES (1, 3, 6, 7, 8, -3418873886921151202, 1, 29, 'selection', NULL, NULL, 'no_pieces', '\x0101000106020000040700070300000100030002000107030002000000');
INSERT INTO public.games VALUES (1, 3, 7, 8, 7, -3418873886921151202, -1, 48, 'selection', NULL, NULL, 'no_pieces', '\x050506000000080000020300010000020400080000000005010000050200020000000003010004000003010202000000');
INSERT INTO public.games VALUES (1, 3, 8, 8, 3, -3418873886921151202, -1, 38, 'selection', NULL, NULL, 'no_pieces', '\x0505060000020900050204000200000000000002000002000200020100030106000001000000');
INSERT INTO public.games VALUES (1, 2, 9, 1, NULL, -3418873886921151202, 0, 200, 'curve', NULL, 'heuristic', 'move_limit', '\x010406050100060004060403000000040007000102010102010505040200030205020600050504000102080204000403040006010500000104010401060007000401050005020100050100000700020007000203070305030402030202020500020505040207040100050005050100050602000606030004060500040603000106060005060100000609000406070005060d000106080002060000020604000500070204010404060303050504040203040502000309050403030501040502040306050503010501');
INSERT INTO public.games VALUES (1, 2, 10, NULL, 1, -3418873886921151202, 0, 200, 'curve', 'heuristic', NULL, 'move_limit', '\x0505000001050601050000000100030000020306040200050500000406030003000000000502050406040703070006040601050205030700040001050200040503000505060003050400060500000105070007050900000501000605030000050900090509000605000006050200090504000505030000000701090101000101080109000c0109000e0111000b010d000c01090010010d0009010600020301060a080900040804080d00020006030b010208090805000c010b040e010a0400010601020411010003');
INSERT INTO public.games VALUES (1, 2, 11, 3, NULL, -3418873886921151202, 1, 85, 'curve', NULL, 'heuristic', 'blocked', '\x01000404060303040104000201030302000200000202000003000000000301000000010000030301040601050405040503070301030004000103020401000203010302040102020201040200010302020101010000');
INSERT INTO public.games VALUES (1, 2, 12, NULL, 3, -3418873886921151202, -1, 58, 'curve', 'heuristic', NULL, 'blocked', '\x01050002010301060207060004060002010100000200070400000004020501000103020702090200010a02000105020003000000000000000000');
INSERT INTO public.games VALUES (1, 3, 9, 3, NULL, -3418873886921151202, 0, 200, 'curve', NULL, 'heuristic', 'move_limit', '\x0102060604030401010200050103030400030200010100000600000000000500020000020303040206000000020006000000050202000600000005000200060000030500000005010006050300010507000305010007050600090508000205000001050000020500000a0507000605020009050d0007050e000d040a010f060500000104040d0206020a02000300010603060105030501040307010c0304010703050107030001000305020c020d020603000106030303040306030903060305030b030c03060304');
INSERT INTO public.games VALUES (1, 3, 10, NULL, 3, -3418873886921151202, -1, 52, 'curve', 'heuristic', NULL, 'blocked', '\x00050402000200070503060601000603040200030200030000000005000201000000000000000103010302080008000d00000000');
INSERT INTO public.games VALUES (1, 3, 12, NULL, 5, -3418873886921151202, 1, 37, 'curve', 'heuristic', NULL, 'blocked', '\x02010004030603080103000200030402020202000000030000000000000100000000000000');
INSERT INTO public.games VALUES (1, 3, 11, 5, NULL, -3418873886921151202, 0, 200, 'curve', NULL, 'heuristic', 'move_limit', '\x0503060701010400040205000000000c0003020002080000000100010000000401070407010702030201010101000107010200000000000600050000020302030204020302000201020303020200030202030300020103020200030001020000010000000301040301030405030600030105030203030001010204050101040501040000030204050104040101050302010503030305000201010404010100010303040801040001030a000202050007020a00070202000403080005030a00080309001003120000');
INSERT INTO public.generations VALUES (1, 1, 8, 5, 0, -1.5, 1, 0.014741739, 1, 'ee1c9594a9d81bf451f5e14142c601bf8b2fd6fe431a8a1611dc9f7d5b38ccc6');
INSERT INTO public.generations VALUES (1, 2, 8, 6, 0, -1, 3, 0.001926184, 1, '8c5726c4bd8e57714d3dbc10285cf9a0fdfad2d8b03e8708537cc49cb795fa96');
INSERT INTO public.generations VALUES (1, 3, 8, 2, 2, 0, 3, 0.001229695, 1, 'f95ee425f82a39f8b863229dfbe02e63050abdf9a8b2215b36c8e2385c1fd3c3');
INSERT INTO public.individuals VALUES (1, 1, 1, NULL, NULL, 2, 0.05, '\xd223515f1daa161e0b9f957109924d9146c6cc1156666afb329168149b2f8f43');
INSERT INTO public.individuals VALUES (1, 3, 1, 1, NULL, 1.3722643, 0.051015876, '\x6c038b95f164f12622871c33373a0bb89c976051d795279ba9ebcee01930d41b');
INSERT INTO public.individuals VALUES (1, 4, 1, 2, NULL, 2.1757689, 0.05020765, '\xf15f44fb4a9486b8b278463ddd226919b098c6724236822657540d96d1b8b47e');
INSERT INTO public.individuals VALUES (1, 2, 1, NULL, NULL, 2, 0.05, '\x45996ff5fd24fc9ca965147e8788bdb34c10cbdbdbf804800fa15f1249ffc882');
INSERT INTO public.individuals VALUES (1, 5, 2, 1, NULL, 2.095505, 0.050743904, '\x59821cbd0e6c0d89311d76dd5f296e78790b86c7365b278d0d923867d0a6e3c6');
INSERT INTO public.individuals VALUES (1, 6, 2, 3, NULL, 1.321914, 0.052344196, '\xc3ce975633eca0fe88974412d53065892b56794d48b5afd5e823555bf7ad051e');
INSERT INTO public.individuals VALUES (1, 7, 3, 3, NULL, 1.6945529, 0.050711762, '\x768f1e5fec459d7cf7a98db363d1000a42a99740d49f426d63e8ca05cc927726');
INSERT INTO public.individuals VALUES (1, 8, 3, 5, NULL, 3, 0.050687, '\x50279c9035a7c4bf70893533d7537ecd666dbbabdd9701701ecc53972b10dcd2');
INSERT INTO public.leadership VALUES (1, 1, 0, 'vm', 'http://127.0.0.1:46561', true, 0, 0);
INSERT INTO public.phases VALUES (1, 0, '{"preset":"blondie-1999","variant":"english","seed":1,"stop":{"generations":3,"games":0,"minutes":0.0,"plateau":0,"plateau_gain":0.0},"start":{"from":""},"game":{"move_limit":100},"search":{"depth":2,"captures":false},"network":{"inputs":"signed","subsquares":[],"hidden":[2]},"population":{"parents":2,"children":1},"weights":{"initial":0.2,"limit":8.0},"mutation":{"step":0.05,"step_min":0.001,"step_max":0.5,"tau_scale":1.0},"king":{"initial":2.0,"min":1.0,"max":3.0,"mutation":"lognormal","step":0.1},"fitness":{"games":2,"win":1.0,"draw":0.0,"loss":-2.0,"pay_both":false},"curve":{"opponent":"heuristic","games":2,"every":1},"rating":{"opponent":"material,depth=4,captures=true","openings":"random","games":200,"every":0}}');
INSERT INTO public.runs OVERRIDING SYSTEM VALUE VALUES (1, 'old', 'blondie-1999', 'english', '1', '{"preset":"blondie-1999","variant":"english","seed":1,"stop":{"generations":3,"games":0,"minutes":0.0,"plateau":0,"plateau_gain":0.0},"start":{"from":""},"game":{"move_limit":100},"search":{"depth":2,"captures":false},"network":{"inputs":"signed","subsquares":[],"hidden":[2]},"population":{"parents":2,"children":1},"weights":{"initial":0.2,"limit":8.0},"mutation":{"step":0.05,"step_min":0.001,"step_max":0.5,"tau_scale":1.0},"king":{"initial":2.0,"min":1.0,"max":3.0,"mutation":"lognormal","step":0.1},"fitness":{"games":2,"win":1.0,"draw":0.0,"loss":-2.0,"pay_both":false},"curve":{"opponent":"heuristic","games":2,"every":1},"rating":{"opponent":"material,depth=4,captures=true","openings":"random","games":200,"every":0}}', 'done', 'reached 3 generations', 0, 3, 3, 24, 0.017897618, 1, 1798228900940, 1798228900941);
INSERT INTO public.standings VALUES (1, 1, 1, 0, 1, true);
INSERT INTO public.standings VALUES (1, 1, 3, 0, 2, true);
INSERT INTO public.standings VALUES (1, 1, 4, -2, 3, false);
INSERT INTO public.standings VALUES (1, 1, 2, -4, 4, false);
INSERT INTO public.standings VALUES (1, 2, 3, 0, 1, true);
INSERT INTO public.standings VALUES (1, 2, 5, 0, 2, true);
INSERT INTO public.standings VALUES (1, 2, 1, 0, 3, false);
INSERT INTO public.standings VALUES (1, 2, 6, -4, 4, false);
INSERT INTO public.standings VALUES (1, 3, 3, 2, 1, true);
INSERT INTO public.standings VALUES (1, 3, 5, 1, 2, true);
INSERT INTO public.standings VALUES (1, 3, 7, 1, 3, false);
INSERT INTO public.standings VALUES (1, 3, 8, -4, 4, false);
INSERT INTO public.workers VALUES (-3418873886921151202, 'worker-1', 'avx512', 1, 36, 36, 0.003525, 1798228901015, NULL);
SELECT pg_catalog.setval('public.runs_id_seq', 1, true);
ALTER TABLE ONLY public._sqlx_migrations
    ADD CONSTRAINT _sqlx_migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.champions
    ADD CONSTRAINT champions_pkey PRIMARY KEY (run_id, generation);
ALTER TABLE ONLY public.checkpoints
    ADD CONSTRAINT checkpoints_pkey PRIMARY KEY (run_id, generation);
ALTER TABLE ONLY public.curve_points
    ADD CONSTRAINT curve_points_pkey PRIMARY KEY (run_id, generation, subject, opponent);
ALTER TABLE ONLY public.disputes
    ADD CONSTRAINT disputes_pkey PRIMARY KEY (run_id, generation, game, worker_id);
ALTER TABLE ONLY public.games
    ADD CONSTRAINT games_pkey PRIMARY KEY (run_id, generation, game);
ALTER TABLE ONLY public.generations
    ADD CONSTRAINT generations_pkey PRIMARY KEY (run_id, generation);
ALTER TABLE ONLY public.individuals
    ADD CONSTRAINT individuals_pkey PRIMARY KEY (run_id, individual);
ALTER TABLE ONLY public.leadership
    ADD CONSTRAINT leadership_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.matchups
    ADD CONSTRAINT matchups_pkey PRIMARY KEY (run_id, entrant, other_entrant);
ALTER TABLE ONLY public.phases
    ADD CONSTRAINT phases_pkey PRIMARY KEY (run_id, generation);
ALTER TABLE ONLY public.ratings
    ADD CONSTRAINT ratings_pkey PRIMARY KEY (run_id, entrant);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_name_key UNIQUE (name);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.standings
    ADD CONSTRAINT standings_pkey PRIMARY KEY (run_id, individual, generation);
ALTER TABLE ONLY public.workers
    ADD CONSTRAINT workers_pkey PRIMARY KEY (id);
CREATE INDEX standings_by_generation ON public.standings USING btree (run_id, generation);
