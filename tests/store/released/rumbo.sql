BEGIN TRANSACTION;
CREATE TABLE "account" ("key" TEXT NOT NULL PRIMARY KEY, "name" TEXT NOT NULL, "role" TEXT NOT NULL, "person" TEXT, "lang" TEXT, "monthly_usd" REAL NOT NULL, "monthly_tokens" INTEGER NOT NULL, "removed" INTEGER NOT NULL);
INSERT INTO "account" VALUES('owner','owner','owner',NULL,NULL,10.0,2000000,0);
INSERT INTO "account" VALUES('ana lopez','Ana López','member','p-1',NULL,10.0,2000000,0);
INSERT INTO "account" VALUES('luis','Luis','viewer','p-2',NULL,10.0,2000000,1);
INSERT INTO "account" VALUES('eva','Eva','member','p-3',NULL,10.0,2000000,0);
CREATE TABLE "account_attempts" ("address" TEXT NOT NULL PRIMARY KEY, "since" INTEGER NOT NULL, "failures" INTEGER NOT NULL);
CREATE TABLE "account_charge" ("run" TEXT NOT NULL, "call" INTEGER NOT NULL, "account" TEXT NOT NULL, "at" INTEGER NOT NULL, "settled" INTEGER NOT NULL, "usd" REAL NOT NULL, "unpriced_tokens" INTEGER NOT NULL, PRIMARY KEY ("run", "call"));
INSERT INTO "account_charge" VALUES('1d2a6a39ae',1,'owner',1798898090,1,0.0,5829);
INSERT INTO "account_charge" VALUES('2299c7bbcb',2,'owner',1798898090,1,0.0,5837);
INSERT INTO "account_charge" VALUES('cb9b966387',3,'ana lopez',1798898090,1,0.0,5835);
INSERT INTO "account_charge" VALUES('3dd74ad6a8',4,'luis',1798898090,1,0.0,5833);
INSERT INTO "account_charge" VALUES('1d3fe66e38',5,'eva',1798898091,1,0.0,5833);
INSERT INTO "account_charge" VALUES('879594b4f7',6,'owner',1798898091,1,0.0,5838);
CREATE TABLE "account_session" ("digest" TEXT NOT NULL PRIMARY KEY, "token" TEXT NOT NULL, "expires" INTEGER NOT NULL, FOREIGN KEY ("token") REFERENCES "account_token" ("id") ON DELETE CASCADE);
CREATE TABLE "account_token" ("id" TEXT NOT NULL PRIMARY KEY, "account" TEXT NOT NULL, "label" TEXT NOT NULL, "digest" TEXT NOT NULL, "link_digest" TEXT, "created" INTEGER NOT NULL, "used" INTEGER, FOREIGN KEY ("account") REFERENCES "account" ("key"));
INSERT INTO "account_token" VALUES('ab8a4f59','owner','','8cfeabffdd7769ce9e5f67351b097c948a9fa46b39e3dbe25230083ff8e3d3c9','307e53d81ea1796444e1aa9d9ddc68d17f18d24b859b2f464b0381e5a5927518',1798898089,1798898089);
INSERT INTO "account_token" VALUES('10b4cddc','ana lopez','','6bea50006556f71a42819fa377843e7b0789ef3cc2b4e8c7e95f6c27021b5780','527faa7b5dc343b6edf72175f21b671bcd54724fdb41bf406a227673c153f465',1798898090,1798898090);
INSERT INTO "account_token" VALUES('5c7ffab4','eva','','9574d658bc62ea6d8889c0f66f68b220aa7189cb07d0aef2d4c08a53de181293','4ea77db46d03983d0e2d24d28289c81342c3fc3b9ae44dd60fa10ac7a43ee932',1798898090,1798898090);
CREATE TABLE checkpoints (
                thread_id TEXT NOT NULL,
                checkpoint_ns TEXT NOT NULL DEFAULT '',
                checkpoint_id TEXT NOT NULL,
                parent_checkpoint_id TEXT,
                type TEXT,
                checkpoint BLOB,
                metadata BLOB,
                PRIMARY KEY (thread_id, checkpoint_ns, checkpoint_id)
            );
CREATE TABLE "conversation" ("id" TEXT NOT NULL PRIMARY KEY, "owner" TEXT NOT NULL, "title" TEXT NOT NULL, "updated" TEXT NOT NULL, "tainted" INTEGER NOT NULL, "digest" TEXT NOT NULL);
INSERT INTO "conversation" VALUES('5981753a','','Chat of nameless','2027-01-02T13:54:50.391936+00:00',0,'{}');
INSERT INTO "conversation" VALUES('d68c232f','Ana','Chat of boss','2027-01-02T13:54:50.483153+00:00',0,'{}');
INSERT INTO "conversation" VALUES('903f455a','Ana López','Chat of lopez','2027-01-02T13:54:50.543876+00:00',0,'{}');
INSERT INTO "conversation" VALUES('376721f9','Luis','Chat of luis','2027-01-02T13:54:50.949467+00:00',0,'{}');
INSERT INTO "conversation" VALUES('c2e26e21','Eva','Chat of eva','2027-01-02T13:54:51.026527+00:00',0,'{}');
INSERT INTO "conversation" VALUES('1d758902','María','Chat of maria','2027-01-02T13:54:51.286910+00:00',0,'{}');
CREATE TABLE "conversation_turn" ("id" INTEGER NOT NULL PRIMARY KEY, "run" TEXT NOT NULL, "conversation" TEXT NOT NULL, "messages" TEXT NOT NULL, FOREIGN KEY ("conversation") REFERENCES "conversation" ("id") ON DELETE CASCADE);
INSERT INTO "conversation_turn" VALUES(1,'1d2a6a39ae','5981753a','[{"role":"user","content":"<rumbo>\nNow: Saturday 2027-01-02 14:54 Europe/Madrid.\nDocuments: /usr\n</rumbo>\nChat of nameless"},{"role":"assistant","content":"Hello there.","calls":[],"metadata":{"ledger_call":1,"model_name":"openai:stand-in"}}]');
INSERT INTO "conversation_turn" VALUES(2,'2299c7bbcb','d68c232f','[{"role":"user","content":"<rumbo>\nNow: Saturday 2027-01-02 14:54 Europe/Madrid.\nThe person is Ana (\"me\" in tools).\nDocuments: /usr\n</rumbo>\nChat of boss"},{"role":"assistant","content":"Hello there.","calls":[],"metadata":{"ledger_call":2,"model_name":"openai:stand-in"}}]');
INSERT INTO "conversation_turn" VALUES(3,'cb9b966387','903f455a','[{"role":"user","content":"<rumbo>\nNow: Saturday 2027-01-02 14:54 Europe/Madrid.\nThe person is Ana López (\"me\" in tools).\n</rumbo>\nChat of lopez"},{"role":"assistant","content":"Hello there.","calls":[],"metadata":{"ledger_call":3,"model_name":"openai:stand-in"}}]');
INSERT INTO "conversation_turn" VALUES(4,'3dd74ad6a8','376721f9','[{"role":"user","content":"<rumbo>\nNow: Saturday 2027-01-02 14:54 Europe/Madrid.\nThe person is Luis (\"me\" in tools).\n</rumbo>\nChat of luis"},{"role":"assistant","content":"Hello there.","calls":[],"metadata":{"ledger_call":4,"model_name":"openai:stand-in"}}]');
INSERT INTO "conversation_turn" VALUES(5,'1d3fe66e38','c2e26e21','[{"role":"user","content":"<rumbo>\nNow: Saturday 2027-01-02 14:54 Europe/Madrid.\nThe person is Eva (\"me\" in tools).\n</rumbo>\nChat of eva"},{"role":"assistant","content":"Hello there.","calls":[],"metadata":{"ledger_call":5,"model_name":"openai:stand-in"}}]');
INSERT INTO "conversation_turn" VALUES(6,'879594b4f7','1d758902','[{"role":"user","content":"<rumbo>\nNow: Saturday 2027-01-02 14:54 Europe/Madrid.\nThe person is María (\"me\" in tools).\nDocuments: /usr\n</rumbo>\nChat of maria"},{"role":"assistant","content":"Hello there.","calls":[],"metadata":{"ledger_call":6,"model_name":"openai:stand-in"}}]');
CREATE TABLE "mcp_exposure" ("account" TEXT NOT NULL PRIMARY KEY, "at" REAL NOT NULL);
CREATE TABLE "memory" ("id" TEXT NOT NULL PRIMARY KEY, "owner" TEXT NOT NULL, "shared" INTEGER NOT NULL, "body" TEXT NOT NULL);
INSERT INTO "memory" VALUES('m-89426204','',0,'{"id":"m-89426204","text":"Memory of nameless","kind":"fact","about":"","by":"person","owner":"","shared":false,"updated":"2027-01-02T14:54:50.397200+01:00"}');
INSERT INTO "memory" VALUES('m-21897c79','ana',0,'{"id":"m-21897c79","text":"Memory of boss","kind":"fact","about":"","by":"person","owner":"Ana","shared":false,"updated":"2027-01-02T14:54:50.486492+01:00"}');
INSERT INTO "memory" VALUES('m-f8b9080d','ana lopez',0,'{"id":"m-f8b9080d","text":"Memory of lopez","kind":"fact","about":"","by":"person","owner":"Ana López","shared":false,"updated":"2027-01-02T14:54:50.547035+01:00"}');
INSERT INTO "memory" VALUES('m-127557cf','luis',0,'{"id":"m-127557cf","text":"Memory of luis","kind":"fact","about":"","by":"person","owner":"Luis","shared":false,"updated":"2027-01-02T14:54:50.952926+01:00"}');
INSERT INTO "memory" VALUES('m-cdc14f70','eva',0,'{"id":"m-cdc14f70","text":"Memory of eva","kind":"fact","about":"","by":"person","owner":"Eva","shared":false,"updated":"2027-01-02T14:54:51.029811+01:00"}');
INSERT INTO "memory" VALUES('m-16b3ecc0','maria',0,'{"id":"m-16b3ecc0","text":"Memory of maria","kind":"fact","about":"","by":"person","owner":"María","shared":false,"updated":"2027-01-02T14:54:51.288138+01:00"}');
CREATE TABLE "memory_change" ("id" INTEGER NOT NULL PRIMARY KEY, "draft" TEXT NOT NULL, "memory" TEXT NOT NULL, "applied" INTEGER NOT NULL, "body" TEXT NOT NULL);
CREATE TABLE "model_call" ("id" INTEGER NOT NULL PRIMARY KEY, "run" TEXT NOT NULL, "fingerprint" TEXT, "started" TEXT NOT NULL, "step" TEXT NOT NULL, "role" TEXT NOT NULL, "model" TEXT NOT NULL, "outcome" TEXT NOT NULL, "stop_reason" TEXT, "allowance" INTEGER NOT NULL, "input_tokens" INTEGER NOT NULL, "output_tokens" INTEGER NOT NULL, "usd" REAL, "seconds" REAL, "request" TEXT NOT NULL, "reply" TEXT, "error" TEXT, signed TEXT);
INSERT INTO "model_call" VALUES(1,'1d2a6a39ae','d686e19ae29edfab80df39107447fe14b802bdf1888d222a208b081be22a5da9','2027-01-02T13:54:50.369+00:00','ask','writer','openai:stand-in','ok','stop',2048,5826,3,NULL,0.01,'{}','{"answer":"Hello there."}',NULL,NULL);
INSERT INTO "model_call" VALUES(2,'2299c7bbcb','e6a31c4db100db6feecd94a3aa88556bb53b7f3afbd6594a0de9ca9d46ad32e4','2027-01-02T13:54:50.467+00:00','ask','writer','openai:stand-in','ok','stop',2048,5834,3,NULL,0.006,'{}','{"answer":"Hello there."}',NULL,NULL);
INSERT INTO "model_call" VALUES(3,'cb9b966387','ec263f9b342bcb1c0103709dd36b790191d29b9f2cff4f584d62b01a75e07a4e','2027-01-02T13:54:50.526+00:00','ask','writer','openai:stand-in','ok','stop',2048,5832,3,NULL,0.006,'{}','{"answer":"Hello there."}',NULL,NULL);
INSERT INTO "model_call" VALUES(4,'3dd74ad6a8','2ef37981260c00e7033ea0bba992b41cad5b6ddeeeb8c27d4231f4c9080ff576','2027-01-02T13:54:50.933+00:00','ask','writer','openai:stand-in','ok','stop',2048,5830,3,NULL,0.006,'{}','{"answer":"Hello there."}',NULL,NULL);
INSERT INTO "model_call" VALUES(5,'1d3fe66e38','5399747aa63f2d7a67df4eeac6eb12378a16c247e274582b251a80762cca5fa3','2027-01-02T13:54:51.010+00:00','ask','writer','openai:stand-in','ok','stop',2048,5830,3,NULL,0.006,'{}','{"answer":"Hello there."}',NULL,NULL);
INSERT INTO "model_call" VALUES(6,'879594b4f7','7aa653dc8badd1bafa4e5c9556c13ede6a19b59b282a8590d2edf3f6f12b968b','2027-01-02T13:54:51.271+00:00','ask','writer','openai:stand-in','ok','stop',2048,5835,3,NULL,0.005,'{}','{"answer":"Hello there."}',NULL,NULL);
CREATE TABLE "project_change_set" ("number" INTEGER NOT NULL PRIMARY KEY, "position" INTEGER, "author" TEXT, "at" INTEGER NOT NULL, "undoes" INTEGER, "undone_by" INTEGER, "body" TEXT NOT NULL);
INSERT INTO "project_change_set" VALUES(1,1,NULL,1798898090408048,NULL,NULL,'{"action":"task add","changes":[{"after":{"type":"Task","id":"t-1","name":"Task of nameless","created":"2027-01-02T13:54:50.408048Z"}}],"named":1}');
INSERT INTO "project_change_set" VALUES(2,2,'Ana',1798898090491644,NULL,NULL,'{"action":"task add","changes":[{"after":{"type":"Task","id":"t-2","name":"Task of boss","created":"2027-01-02T13:54:50.491644Z"}}],"named":1}');
INSERT INTO "project_change_set" VALUES(3,3,'Ana',1798898090495923,NULL,NULL,'{"action":"person add","changes":[{"after":{"type":"Person","id":"p-1","name":"Ana López","zone":"Europe/Madrid"}}],"named":1}');
INSERT INTO "project_change_set" VALUES(4,4,'Ana López',1798898090551911,NULL,NULL,'{"action":"task add","changes":[{"after":{"type":"Task","id":"t-3","name":"Task of lopez","created":"2027-01-02T13:54:50.551911Z"}}],"named":1}');
INSERT INTO "project_change_set" VALUES(5,5,'Ana López',1798898090895467,NULL,NULL,'{"action":"sync","changes":[{"after":{"type":"Event","id":"e-1","name":"Busy","start":"2031-03-10T09:00:00Z","end":"2031-03-10T10:00:00Z","zone":"Europe/Madrid","participants":["p-1"],"outside":{"owner":"p-1","calendar":"301e98c77f34064a83adc5fb7879e713-1","hidden":{"name":"Secret of lopez","description":"","place":"","status":"confirmed"}},"created":"2027-01-02T13:54:50.895467Z"}}],"named":1,"forced":true}');
INSERT INTO "project_change_set" VALUES(6,6,'Ana',1798898090900289,NULL,NULL,'{"action":"person add","changes":[{"after":{"type":"Person","id":"p-2","name":"Luis","zone":"Europe/Madrid"}}],"named":1}');
INSERT INTO "project_change_set" VALUES(7,7,'Luis',1798898090958123,NULL,NULL,'{"action":"task add","changes":[{"after":{"type":"Task","id":"t-4","name":"Task of luis","created":"2027-01-02T13:54:50.958123Z"}}],"named":1}');
INSERT INTO "project_change_set" VALUES(8,8,'Luis',1798898090974001,NULL,NULL,'{"action":"sync","changes":[{"after":{"type":"Event","id":"e-2","name":"Busy","start":"2031-03-10T09:00:00Z","end":"2031-03-10T10:00:00Z","zone":"Europe/Madrid","participants":["p-2"],"outside":{"owner":"p-2","calendar":"359f5358d5136a409fb8f886c5503227-2","hidden":{"name":"Secret of luis","description":"","place":"","status":"confirmed"}},"created":"2027-01-02T13:54:50.974001Z"}}],"named":1,"forced":true}');
INSERT INTO "project_change_set" VALUES(9,9,'Ana',1798898090978605,NULL,NULL,'{"action":"person add","changes":[{"after":{"type":"Person","id":"p-3","name":"Eva","zone":"Europe/Madrid"}}],"named":1}');
INSERT INTO "project_change_set" VALUES(10,10,'Eva',1798898091034678,NULL,NULL,'{"action":"task add","changes":[{"after":{"type":"Task","id":"t-5","name":"Task of eva","created":"2027-01-02T13:54:51.034678Z"}}],"named":1}');
INSERT INTO "project_change_set" VALUES(11,11,'Eva',1798898091051437,NULL,NULL,'{"action":"sync","changes":[{"after":{"type":"Event","id":"e-3","name":"Busy","start":"2031-03-10T09:00:00Z","end":"2031-03-10T10:00:00Z","zone":"Europe/Madrid","participants":["p-3"],"outside":{"owner":"p-3","calendar":"286dcbbe0ac392b7be4917e319bfe77e-3","hidden":{"name":"Secret of eva","description":"","place":"","status":"confirmed"}},"created":"2027-01-02T13:54:51.051437Z"}}],"named":1,"forced":true}');
INSERT INTO "project_change_set" VALUES(12,12,'Ana',1798898091057218,NULL,NULL,'{"action":"person edit","changes":[{"before":{"type":"Person","id":"p-3","name":"Eva","zone":"Europe/Madrid"},"after":{"type":"Person","id":"p-3","name":"Evita","zone":"Europe/Madrid"}}],"named":1}');
INSERT INTO "project_change_set" VALUES(13,13,'María',1798898091203178,NULL,NULL,'{"action":"person add","changes":[{"after":{"type":"Person","id":"p-4","name":"María García","zone":"Europe/Madrid"}}],"named":1}');
INSERT INTO "project_change_set" VALUES(14,14,'María',1798898091246477,NULL,NULL,'{"action":"sync","changes":[{"after":{"type":"Event","id":"e-4","name":"Busy","start":"2031-03-10T09:00:00Z","end":"2031-03-10T10:00:00Z","zone":"Europe/Madrid","participants":["p-4"],"outside":{"owner":"p-4","calendar":"765948f5a9aec8791fa478f174e2eea3-4","hidden":{"name":"Secret of maria","description":"","place":"","status":"confirmed"}},"created":"2027-01-02T13:54:51.246477Z"}}],"named":1,"forced":true}');
CREATE TABLE "project_counter" ("kind" TEXT NOT NULL PRIMARY KEY, "last" INTEGER NOT NULL);
INSERT INTO "project_counter" VALUES('t',5);
INSERT INTO "project_counter" VALUES('c',14);
INSERT INTO "project_counter" VALUES('p',4);
INSERT INTO "project_counter" VALUES('calendar',4);
INSERT INTO "project_counter" VALUES('e',4);
CREATE TABLE "project_record" ("kind" TEXT NOT NULL, "number" INTEGER NOT NULL, "body" TEXT NOT NULL, "revision" INTEGER NOT NULL, "starts" INTEGER, "ends" INTEGER, PRIMARY KEY ("kind", "number"));
INSERT INTO "project_record" VALUES('t',1,'{"type":"Task","id":"t-1","name":"Task of nameless","created":"2027-01-02T13:54:50.408048Z"}',1,NULL,NULL);
INSERT INTO "project_record" VALUES('t',2,'{"type":"Task","id":"t-2","name":"Task of boss","created":"2027-01-02T13:54:50.491644Z"}',2,NULL,NULL);
INSERT INTO "project_record" VALUES('p',1,'{"type":"Person","id":"p-1","name":"Ana López","zone":"Europe/Madrid"}',3,NULL,NULL);
INSERT INTO "project_record" VALUES('t',3,'{"type":"Task","id":"t-3","name":"Task of lopez","created":"2027-01-02T13:54:50.551911Z"}',4,NULL,NULL);
INSERT INTO "project_record" VALUES('e',1,'{"type":"Event","id":"e-1","name":"Busy","start":"2031-03-10T09:00:00Z","end":"2031-03-10T10:00:00Z","zone":"Europe/Madrid","participants":["p-1"],"outside":{"owner":"p-1","calendar":"301e98c77f34064a83adc5fb7879e713-1","hidden":{"name":"Secret of lopez","description":"","place":"","status":"confirmed"}},"created":"2027-01-02T13:54:50.895467Z"}',5,1930899600,1930903200);
INSERT INTO "project_record" VALUES('p',2,'{"type":"Person","id":"p-2","name":"Luis","zone":"Europe/Madrid"}',6,NULL,NULL);
INSERT INTO "project_record" VALUES('t',4,'{"type":"Task","id":"t-4","name":"Task of luis","created":"2027-01-02T13:54:50.958123Z"}',7,NULL,NULL);
INSERT INTO "project_record" VALUES('e',2,'{"type":"Event","id":"e-2","name":"Busy","start":"2031-03-10T09:00:00Z","end":"2031-03-10T10:00:00Z","zone":"Europe/Madrid","participants":["p-2"],"outside":{"owner":"p-2","calendar":"359f5358d5136a409fb8f886c5503227-2","hidden":{"name":"Secret of luis","description":"","place":"","status":"confirmed"}},"created":"2027-01-02T13:54:50.974001Z"}',8,1930899600,1930903200);
INSERT INTO "project_record" VALUES('t',5,'{"type":"Task","id":"t-5","name":"Task of eva","created":"2027-01-02T13:54:51.034678Z"}',10,NULL,NULL);
INSERT INTO "project_record" VALUES('e',3,'{"type":"Event","id":"e-3","name":"Busy","start":"2031-03-10T09:00:00Z","end":"2031-03-10T10:00:00Z","zone":"Europe/Madrid","participants":["p-3"],"outside":{"owner":"p-3","calendar":"286dcbbe0ac392b7be4917e319bfe77e-3","hidden":{"name":"Secret of eva","description":"","place":"","status":"confirmed"}},"created":"2027-01-02T13:54:51.051437Z"}',11,1930899600,1930903200);
INSERT INTO "project_record" VALUES('p',3,'{"type":"Person","id":"p-3","name":"Evita","zone":"Europe/Madrid"}',12,NULL,NULL);
INSERT INTO "project_record" VALUES('p',4,'{"type":"Person","id":"p-4","name":"María García","zone":"Europe/Madrid"}',13,NULL,NULL);
INSERT INTO "project_record" VALUES('e',4,'{"type":"Event","id":"e-4","name":"Busy","start":"2031-03-10T09:00:00Z","end":"2031-03-10T10:00:00Z","zone":"Europe/Madrid","participants":["p-4"],"outside":{"owner":"p-4","calendar":"765948f5a9aec8791fa478f174e2eea3-4","hidden":{"name":"Secret of maria","description":"","place":"","status":"confirmed"}},"created":"2027-01-02T13:54:51.246477Z"}',14,1930899600,1930903200);
CREATE TABLE "run" ("id" TEXT NOT NULL PRIMARY KEY, "created" TEXT NOT NULL, "status" TEXT NOT NULL, "seconds" REAL NOT NULL, "body" TEXT NOT NULL);
INSERT INTO "run" VALUES('1d2a6a39ae','2027-01-02T13:54:49.220231+00:00','done',6.66553390999979455955e-01,'{"kind":"ask","subject":"Chat of nameless","request":{"conversation":"5981753a","yes":false,"docs":[],"here":["/usr"],"model":null,"in_chat":false,"context":"","streams":false},"models":{"planner":"openai:stand-in","writer":"openai:stand-in","grader":"openai:stand-in","fallback":null},"limits":{"calls":200,"tokens":1000000,"usd":5.0,"seconds":3600.0},"unattended":false,"by":null,"lang":"en","tz":"Europe/Madrid","machine":"host-6ca9d0","queued":false,"handed":0.0,"attempts":0,"ticket":0,"out":[],"lap":1,"errand":null,"plan":null,"version":0,"estimate":null,"question":null,"answer":null,"halt":null}');
INSERT INTO "run" VALUES('2299c7bbcb','2027-01-02T13:54:50.442574+00:00','done',3.74960740000460646115e-02,'{"kind":"ask","subject":"Chat of boss","request":{"conversation":"d68c232f","yes":false,"docs":[],"here":["/usr"],"model":null,"in_chat":false,"context":"","streams":false},"models":{"planner":"openai:stand-in","writer":"openai:stand-in","grader":"openai:stand-in","fallback":null},"limits":{"calls":200,"tokens":1000000,"usd":5.0,"seconds":3600.0},"unattended":false,"by":"Ana","lang":"en","tz":"Europe/Madrid","machine":"host-6ca9d0","queued":false,"handed":0.0,"attempts":0,"ticket":0,"out":[],"lap":1,"errand":null,"plan":null,"version":0,"estimate":null,"question":null,"answer":null,"halt":null}');
INSERT INTO "run" VALUES('cb9b966387','2027-01-02T13:54:50.500778+00:00','done',4.05221799999253562418e-02,'{"kind":"ask","subject":"Chat of lopez","request":{"conversation":"903f455a","yes":false,"docs":[],"here":["/usr"],"model":null,"in_chat":false,"context":"","streams":false},"models":{"planner":"openai:stand-in","writer":"openai:stand-in","grader":"openai:stand-in","fallback":null},"limits":{"calls":200,"tokens":1000000,"usd":5.0,"seconds":3600.0},"unattended":false,"by":"Ana López","lang":"en","tz":"Europe/Madrid","machine":"host-6ca9d0","queued":false,"handed":0.0,"attempts":0,"ticket":0,"out":[],"lap":1,"errand":null,"plan":null,"version":0,"estimate":null,"question":null,"answer":null,"halt":null}');
INSERT INTO "run" VALUES('3dd74ad6a8','2027-01-02T13:54:50.905780+00:00','done',4.1048625000030369847e-02,'{"kind":"ask","subject":"Chat of luis","request":{"conversation":"376721f9","yes":false,"docs":[],"here":["/usr"],"model":null,"in_chat":false,"context":"","streams":false},"models":{"planner":"openai:stand-in","writer":"openai:stand-in","grader":"openai:stand-in","fallback":null},"limits":{"calls":200,"tokens":1000000,"usd":5.0,"seconds":3600.0},"unattended":false,"by":"Luis","lang":"en","tz":"Europe/Madrid","machine":"host-6ca9d0","queued":false,"handed":0.0,"attempts":0,"ticket":0,"out":[],"lap":1,"errand":null,"plan":null,"version":0,"estimate":null,"question":null,"answer":null,"halt":null}');
INSERT INTO "run" VALUES('1d3fe66e38','2027-01-02T13:54:50.983600+00:00','done',0.0374121180000202,'{"kind":"ask","subject":"Chat of eva","request":{"conversation":"c2e26e21","yes":false,"docs":[],"here":["/usr"],"model":null,"in_chat":false,"context":"","streams":false},"models":{"planner":"openai:stand-in","writer":"openai:stand-in","grader":"openai:stand-in","fallback":null},"limits":{"calls":200,"tokens":1000000,"usd":5.0,"seconds":3600.0},"unattended":false,"by":"Eva","lang":"en","tz":"Europe/Madrid","machine":"host-6ca9d0","queued":false,"handed":0.0,"attempts":0,"ticket":0,"out":[],"lap":1,"errand":null,"plan":null,"version":0,"estimate":null,"question":null,"answer":null,"halt":null}');
INSERT INTO "run" VALUES('879594b4f7','2027-01-02T13:54:51.249850+00:00','done',3.47108880000632780138e-02,'{"kind":"ask","subject":"Chat of maria","request":{"conversation":"1d758902","yes":false,"docs":[],"here":["/usr"],"model":null,"in_chat":false,"context":"","streams":false},"models":{"planner":"openai:stand-in","writer":"openai:stand-in","grader":"openai:stand-in","fallback":null},"limits":{"calls":200,"tokens":1000000,"usd":5.0,"seconds":3600.0},"unattended":false,"by":"María","lang":"en","tz":"Europe/Madrid","machine":"host-6ca9d0","queued":false,"handed":0.0,"attempts":0,"ticket":0,"out":[],"lap":1,"errand":null,"plan":null,"version":0,"estimate":null,"question":null,"answer":null,"halt":null}');
CREATE TABLE "run_kept" ("run" TEXT NOT NULL, "kind" TEXT NOT NULL, "key" TEXT NOT NULL, "body" TEXT NOT NULL, PRIMARY KEY ("run", "kind", "key"), FOREIGN KEY ("run") REFERENCES "run" ("id") ON DELETE CASCADE);
INSERT INTO "run_kept" VALUES('1d2a6a39ae','page','page','{"draft":null,"attempt":0,"said":"Hello there.","committed":false,"failure":null,"remembered":[],"memories":[],"warnings":[],"checked_for_loop_at":1}');
INSERT INTO "run_kept" VALUES('2299c7bbcb','page','page','{"draft":null,"attempt":0,"said":"Hello there.","committed":false,"failure":null,"remembered":[],"memories":[],"warnings":[],"checked_for_loop_at":1}');
INSERT INTO "run_kept" VALUES('cb9b966387','page','page','{"draft":null,"attempt":0,"said":"Hello there.","committed":false,"failure":null,"remembered":[],"memories":[],"warnings":[],"checked_for_loop_at":1}');
INSERT INTO "run_kept" VALUES('3dd74ad6a8','page','page','{"draft":null,"attempt":0,"said":"Hello there.","committed":false,"failure":null,"remembered":[],"memories":[],"warnings":[],"checked_for_loop_at":1}');
INSERT INTO "run_kept" VALUES('1d3fe66e38','page','page','{"draft":null,"attempt":0,"said":"Hello there.","committed":false,"failure":null,"remembered":[],"memories":[],"warnings":[],"checked_for_loop_at":1}');
INSERT INTO "run_kept" VALUES('879594b4f7','page','page','{"draft":null,"attempt":0,"said":"Hello there.","committed":false,"failure":null,"remembered":[],"memories":[],"warnings":[],"checked_for_loop_at":1}');
CREATE TABLE "run_step" ("id" INTEGER NOT NULL PRIMARY KEY, "run" TEXT NOT NULL, "body" TEXT NOT NULL, FOREIGN KEY ("run") REFERENCES "run" ("id") ON DELETE CASCADE);
INSERT INTO "run_step" VALUES(1,'1d2a6a39ae','{"at":"2027-01-02T14:54:50.340+01:00","strand":"assistant","label":"Rumbo","stage":{"en":"thinking","es":"pensando"},"details":[],"finished":false}');
INSERT INTO "run_step" VALUES(2,'2299c7bbcb','{"at":"2027-01-02T14:54:50.462+01:00","strand":"assistant","label":"Rumbo","stage":{"en":"thinking","es":"pensando"},"details":[],"finished":false}');
INSERT INTO "run_step" VALUES(3,'cb9b966387','{"at":"2027-01-02T14:54:50.521+01:00","strand":"assistant","label":"Rumbo","stage":{"en":"thinking","es":"pensando"},"details":[],"finished":false}');
INSERT INTO "run_step" VALUES(4,'3dd74ad6a8','{"at":"2027-01-02T14:54:50.928+01:00","strand":"assistant","label":"Rumbo","stage":{"en":"thinking","es":"pensando"},"details":[],"finished":false}');
INSERT INTO "run_step" VALUES(5,'1d3fe66e38','{"at":"2027-01-02T14:54:51.005+01:00","strand":"assistant","label":"Rumbo","stage":{"en":"thinking","es":"pensando"},"details":[],"finished":false}');
INSERT INTO "run_step" VALUES(6,'879594b4f7','{"at":"2027-01-02T14:54:51.266+01:00","strand":"assistant","label":"Rumbo","stage":{"en":"thinking","es":"pensando"},"details":[],"finished":false}');
CREATE TABLE "schema_migration" ("id" INTEGER NOT NULL PRIMARY KEY, "name" VARCHAR(255) NOT NULL, "applied" DATETIME NOT NULL);
INSERT INTO "schema_migration" VALUES(1,'0001_ledger','2027-01-02 13:54:49.037270');
INSERT INTO "schema_migration" VALUES(2,'0002_runs','2027-01-02 13:54:49.038645');
INSERT INTO "schema_migration" VALUES(3,'0003_project','2027-01-02 13:54:49.039622');
INSERT INTO "schema_migration" VALUES(4,'0004_sync','2027-01-02 13:54:49.040295');
INSERT INTO "schema_migration" VALUES(5,'0005_conversations','2027-01-02 13:54:49.041431');
INSERT INTO "schema_migration" VALUES(6,'0006_memory','2027-01-02 13:54:49.042498');
INSERT INTO "schema_migration" VALUES(7,'0008_accounts','2027-01-02 13:54:49.044315');
INSERT INTO "schema_migration" VALUES(8,'0009_uploads','2027-01-02 13:54:49.045385');
INSERT INTO "schema_migration" VALUES(9,'0010_mcp','2027-01-02 13:54:49.046036');
CREATE TABLE "sync_calendar" ("id" TEXT NOT NULL PRIMARY KEY, "owner" TEXT NOT NULL, "body" TEXT NOT NULL);
INSERT INTO "sync_calendar" VALUES('301e98c77f34064a83adc5fb7879e713','p-1','{"id":"301e98c77f34064a83adc5fb7879e713","number":1,"owner":"p-1","name":"lopez","kind":"url","address":"127.0.0.1","user":"","read_only":true,"cursor":null,"synced":"2027-01-02T14:54:50.895467+01:00"}');
INSERT INTO "sync_calendar" VALUES('359f5358d5136a409fb8f886c5503227','p-2','{"id":"359f5358d5136a409fb8f886c5503227","number":2,"owner":"p-2","name":"luis","kind":"url","address":"127.0.0.1","user":"","read_only":true,"cursor":null,"synced":"2027-01-02T14:54:50.974001+01:00"}');
INSERT INTO "sync_calendar" VALUES('286dcbbe0ac392b7be4917e319bfe77e','p-3','{"id":"286dcbbe0ac392b7be4917e319bfe77e","number":3,"owner":"p-3","name":"eva","kind":"url","address":"127.0.0.1","user":"","read_only":true,"cursor":null,"synced":"2027-01-02T14:54:51.051437+01:00"}');
INSERT INTO "sync_calendar" VALUES('765948f5a9aec8791fa478f174e2eea3','p-4','{"id":"765948f5a9aec8791fa478f174e2eea3","number":4,"owner":"p-4","name":"maria","kind":"url","address":"127.0.0.1","user":"","read_only":true,"cursor":null,"synced":"2027-01-02T14:54:51.246477+01:00"}');
CREATE TABLE "sync_link" ("calendar" TEXT NOT NULL, "event" TEXT NOT NULL, "body" TEXT NOT NULL, PRIMARY KEY ("calendar", "event"));
INSERT INTO "sync_link" VALUES('301e98c77f34064a83adc5fb7879e713','e-1','{"event":"e-1","ours":{"main":{"type":"Event","id":"","name":"Secret of lopez","start":"2031-03-10T09:00:00Z","end":"2031-03-10T10:00:00Z","zone":"Europe/Madrid"}},"remote":{"key":"lopez","version":"","mark":"0e66633604475ead7445c5e5f987d645","raw":"","entry":{"main":{"type":"Event","id":"","name":"Secret of lopez","start":"2031-03-10T09:00:00Z","end":"2031-03-10T10:00:00Z","zone":"Europe/Madrid"}}}}');
INSERT INTO "sync_link" VALUES('359f5358d5136a409fb8f886c5503227','e-2','{"event":"e-2","ours":{"main":{"type":"Event","id":"","name":"Secret of luis","start":"2031-03-10T09:00:00Z","end":"2031-03-10T10:00:00Z","zone":"Europe/Madrid"}},"remote":{"key":"luis","version":"","mark":"c5ff177a86e82441f93e3772da700d5f","raw":"","entry":{"main":{"type":"Event","id":"","name":"Secret of luis","start":"2031-03-10T09:00:00Z","end":"2031-03-10T10:00:00Z","zone":"Europe/Madrid"}}}}');
INSERT INTO "sync_link" VALUES('286dcbbe0ac392b7be4917e319bfe77e','e-3','{"event":"e-3","ours":{"main":{"type":"Event","id":"","name":"Secret of eva","start":"2031-03-10T09:00:00Z","end":"2031-03-10T10:00:00Z","zone":"Europe/Madrid"}},"remote":{"key":"eva","version":"","mark":"02b15ef87562676a8a42f33af9a0ca6a","raw":"","entry":{"main":{"type":"Event","id":"","name":"Secret of eva","start":"2031-03-10T09:00:00Z","end":"2031-03-10T10:00:00Z","zone":"Europe/Madrid"}}}}');
INSERT INTO "sync_link" VALUES('765948f5a9aec8791fa478f174e2eea3','e-4','{"event":"e-4","ours":{"main":{"type":"Event","id":"","name":"Secret of maria","start":"2031-03-10T09:00:00Z","end":"2031-03-10T10:00:00Z","zone":"Europe/Madrid"}},"remote":{"key":"maria","version":"","mark":"94aec9fbed989ece189a7e172c9cf416","raw":"","entry":{"main":{"type":"Event","id":"","name":"Secret of maria","start":"2031-03-10T09:00:00Z","end":"2031-03-10T10:00:00Z","zone":"Europe/Madrid"}}}}');
CREATE TABLE "uploaded_file" ("upload" TEXT NOT NULL, "position" INTEGER NOT NULL, "person" TEXT NOT NULL, "name" TEXT NOT NULL, "created" TEXT NOT NULL, "content" BLOB NOT NULL, PRIMARY KEY ("upload", "position"));
INSERT INTO "uploaded_file" VALUES('upload:72853876e263a1ca65f62be19ecd2792',0,'','Upload of nameless.md','2027-01-02T13:54:50.403503+00:00',X'6E616D656C657373');
INSERT INTO "uploaded_file" VALUES('upload:32a345efc2a2e6c2b12c2e523b652ce2',0,'Ana','Upload of boss.md','2027-01-02T13:54:50.489132+00:00',X'626F7373');
INSERT INTO "uploaded_file" VALUES('upload:6cff0565e178ff17ec8bded8d439c728',0,'Ana López','Upload of lopez.md','2027-01-02T13:54:50.549528+00:00',X'6C6F70657A');
INSERT INTO "uploaded_file" VALUES('upload:ad31410a7160f65d43dc940c5ef88ed6',0,'Luis','Upload of luis.md','2027-01-02T13:54:50.955594+00:00',X'6C756973');
INSERT INTO "uploaded_file" VALUES('upload:d6617ebd9d9fa0037d321aa6c80f922a',0,'Eva','Upload of eva.md','2027-01-02T13:54:51.032188+00:00',X'657661');
CREATE TABLE "worker" ("id" TEXT NOT NULL PRIMARY KEY, "machine" TEXT NOT NULL);
CREATE TABLE writes (
                thread_id TEXT NOT NULL,
                checkpoint_ns TEXT NOT NULL DEFAULT '',
                checkpoint_id TEXT NOT NULL,
                task_id TEXT NOT NULL,
                task_path TEXT NOT NULL DEFAULT '',
                idx INTEGER NOT NULL,
                channel TEXT NOT NULL,
                type TEXT,
                value BLOB,
                PRIMARY KEY (thread_id, checkpoint_ns, checkpoint_id, task_id, idx)
            );
CREATE UNIQUE INDEX "schema_migration_name" ON "schema_migration" ("name");
CREATE INDEX "call_run_fingerprint" ON "model_call" ("run", "fingerprint");
CREATE INDEX "run_created" ON "run" ("created");
CREATE INDEX "kept_kind" ON "run_kept" ("kind");
CREATE INDEX "step_run" ON "run_step" ("run");
CREATE UNIQUE INDEX "changeset_position" ON "project_change_set" ("position");
CREATE INDEX "record_kind_ends_starts" ON "project_record" ("kind", "ends", "starts");
CREATE INDEX "conversation_owner" ON "conversation" ("owner");
CREATE UNIQUE INDEX "turn_run" ON "conversation_turn" ("run");
CREATE INDEX "turn_conversation" ON "conversation_turn" ("conversation");
CREATE INDEX "change_draft" ON "memory_change" ("draft");
CREATE INDEX "change_memory" ON "memory_change" ("memory");
CREATE INDEX "memory_owner" ON "memory" ("owner");
CREATE INDEX model_call_run_id ON model_call (run, id);
CREATE INDEX "charge_account_at" ON "account_charge" ("account", "at");
CREATE INDEX "token_account" ON "account_token" ("account");
CREATE UNIQUE INDEX "token_digest" ON "account_token" ("digest");
CREATE UNIQUE INDEX "token_link_digest" ON "account_token" ("link_digest");
CREATE INDEX "session_token" ON "account_session" ("token");
CREATE INDEX run_status ON run (status);
COMMIT;
