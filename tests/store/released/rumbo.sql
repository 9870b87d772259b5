BEGIN TRANSACTION;
CREATE TABLE "account" ("key" TEXT NOT NULL PRIMARY KEY, "name" TEXT NOT NULL, "role" TEXT NOT NULL, "person" TEXT, "lang" TEXT, "monthly_usd" REAL NOT NULL, "monthly_tokens" INTEGER NOT NULL, "removed" INTEGER NOT NULL);
INSERT INTO "account" VALUES('owner','owner','owner',NULL,NULL,10.0,2000000,0);
INSERT INTO "account" VALUES('ana lopez','Ana López','member','p-1',NULL,10.0,2000000,0);
INSERT INTO "account" VALUES('luis','Luis','viewer','p-2',NULL,10.0,2000000,1);
INSERT INTO "account" VALUES('eva','Eva','member','p-3',NULL,10.0,2000000,0);
CREATE TABLE "account_attempts" ("address" TEXT NOT NULL PRIMARY KEY, "since" INTEGER NOT NULL, "failures" INTEGER NOT NULL);
CREATE TABLE "account_charge" ("run" TEXT NOT NULL, "call" INTEGER NOT NULL, "account" TEXT NOT NULL, "at" INTEGER NOT NULL, "settled" INTEGER NOT NULL, "usd" REAL NOT NULL, "unpriced_tokens" INTEGER NOT NULL, PRIMARY KEY ("run", "call"));
INSERT INTO "account_charge" VALUES('f6d2216f18',1,'owner',1798898498,1,0.0,5829);
INSERT INTO "account_charge" VALUES('c949cf8ea6',2,'owner',1798898498,1,0.0,5837);
INSERT INTO "account_charge" VALUES('acac7c62e9',3,'ana lopez',1798898498,1,0.0,5835);
INSERT INTO "account_charge" VALUES('e820411e5c',4,'luis',1798898499,1,0.0,5833);
INSERT INTO "account_charge" VALUES('198963f450',5,'eva',1798898500,1,0.0,5833);
INSERT INTO "account_charge" VALUES('1c7fcebfcc',6,'owner',1798898500,1,0.0,5838);
CREATE TABLE "account_session" ("digest" TEXT NOT NULL PRIMARY KEY, "token" TEXT NOT NULL, "expires" INTEGER NOT NULL, FOREIGN KEY ("token") REFERENCES "account_token" ("id") ON DELETE CASCADE);
CREATE TABLE "account_token" ("id" TEXT NOT NULL PRIMARY KEY, "account" TEXT NOT NULL, "label" TEXT NOT NULL, "digest" TEXT NOT NULL, "link_digest" TEXT, "created" INTEGER NOT NULL, "used" INTEGER, FOREIGN KEY ("account") REFERENCES "account" ("key"));
INSERT INTO "account_token" VALUES('df0ca034','owner','','df22aeb1478b7b26c9ec863a64a2ac538581edb0d4de9b443505ae49eb722c64','48dbc0513b97e9b5eaf9f93241c93af393eec23ba7b54eada97901cc6079773e',1798898495,1798898495);
INSERT INTO "account_token" VALUES('289e159c','ana lopez','','0fb71fabc16ca0ba9d4744bd1b6b085032781c7a028c3f4cb5f1d490b52cb4bf','f8284748340dc251e3c1e1ba8e25a7f628bf26728c42dff97f4f904f798dc705',1798898498,1798898498);
INSERT INTO "account_token" VALUES('6b80c17c','eva','','27408c1e494820a26b537368b7a6c97d3cdc1a97277dc61f1afd81bcf9312913','af45703fd12f952e51b64e0be35507593aa910796067442ffdadaebf32a0a2c8',1798898500,1798898500);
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
INSERT INTO "conversation" VALUES('389afaf0','','Chat of nameless','2027-01-02T14:01:38.453883+00:00',0,'{}');
INSERT INTO "conversation" VALUES('04d8be65','Ana','Chat of boss','2027-01-02T14:01:38.742767+00:00',0,'{}');
INSERT INTO "conversation" VALUES('55de6d73','Ana López','Chat of lopez','2027-01-02T14:01:38.951176+00:00',0,'{}');
INSERT INTO "conversation" VALUES('6d8edf72','Luis','Chat of luis','2027-01-02T14:01:39.908822+00:00',0,'{}');
INSERT INTO "conversation" VALUES('09425115','Eva','Chat of eva','2027-01-02T14:01:40.259011+00:00',0,'{}');
INSERT INTO "conversation" VALUES('437412bd','María','Chat of maria','2027-01-02T14:01:40.905719+00:00',0,'{}');
CREATE TABLE "conversation_turn" ("id" INTEGER NOT NULL PRIMARY KEY, "run" TEXT NOT NULL, "conversation" TEXT NOT NULL, "messages" TEXT NOT NULL, FOREIGN KEY ("conversation") REFERENCES "conversation" ("id") ON DELETE CASCADE);
INSERT INTO "conversation_turn" VALUES(1,'f6d2216f18','389afaf0','[{"role":"user","content":"<rumbo>\nNow: Saturday 2027-01-02 15:01 Europe/Madrid.\nDocuments: /usr\n</rumbo>\nChat of nameless"},{"role":"assistant","content":"Hello there.","calls":[],"metadata":{"ledger_call":1,"model_name":"openai:stand-in"}}]');
INSERT INTO "conversation_turn" VALUES(2,'c949cf8ea6','04d8be65','[{"role":"user","content":"<rumbo>\nNow: Saturday 2027-01-02 15:01 Europe/Madrid.\nThe person is Ana (\"me\" in tools).\nDocuments: /usr\n</rumbo>\nChat of boss"},{"role":"assistant","content":"Hello there.","calls":[],"metadata":{"ledger_call":2,"model_name":"openai:stand-in"}}]');
INSERT INTO "conversation_turn" VALUES(3,'acac7c62e9','55de6d73','[{"role":"user","content":"<rumbo>\nNow: Saturday 2027-01-02 15:01 Europe/Madrid.\nThe person is Ana López (\"me\" in tools).\n</rumbo>\nChat of lopez"},{"role":"assistant","content":"Hello there.","calls":[],"metadata":{"ledger_call":3,"model_name":"openai:stand-in"}}]');
INSERT INTO "conversation_turn" VALUES(4,'e820411e5c','6d8edf72','[{"role":"user","content":"<rumbo>\nNow: Saturday 2027-01-02 15:01 Europe/Madrid.\nThe person is Luis (\"me\" in tools).\n</rumbo>\nChat of luis"},{"role":"assistant","content":"Hello there.","calls":[],"metadata":{"ledger_call":4,"model_name":"openai:stand-in"}}]');
INSERT INTO "conversation_turn" VALUES(5,'198963f450','09425115','[{"role":"user","content":"<rumbo>\nNow: Saturday 2027-01-02 15:01 Europe/Madrid.\nThe person is Eva (\"me\" in tools).\n</rumbo>\nChat of eva"},{"role":"assistant","content":"Hello there.","calls":[],"metadata":{"ledger_call":5,"model_name":"openai:stand-in"}}]');
INSERT INTO "conversation_turn" VALUES(6,'1c7fcebfcc','437412bd','[{"role":"user","content":"<rumbo>\nNow: Saturday 2027-01-02 15:01 Europe/Madrid.\nThe person is María (\"me\" in tools).\nDocuments: /usr\n</rumbo>\nChat of maria"},{"role":"assistant","content":"Hello there.","calls":[],"metadata":{"ledger_call":6,"model_name":"openai:stand-in"}}]');
CREATE TABLE "mcp_exposure" ("account" TEXT NOT NULL PRIMARY KEY, "at" REAL NOT NULL);
CREATE TABLE "memory" ("id" TEXT NOT NULL PRIMARY KEY, "owner" TEXT NOT NULL, "shared" INTEGER NOT NULL, "body" TEXT NOT NULL);
INSERT INTO "memory" VALUES('m-6025ad99','',0,'{"id":"m-6025ad99","text":"Memory of nameless","kind":"fact","about":"","by":"person","owner":"","shared":false,"updated":"2027-01-02T15:01:38.476765+01:00"}');
INSERT INTO "memory" VALUES('m-e9e8bd04','ana',0,'{"id":"m-e9e8bd04","text":"Memory of boss","kind":"fact","about":"","by":"person","owner":"Ana","shared":false,"updated":"2027-01-02T15:01:38.753234+01:00"}');
INSERT INTO "memory" VALUES('m-bec66283','ana lopez',0,'{"id":"m-bec66283","text":"Memory of lopez","kind":"fact","about":"","by":"person","owner":"Ana López","shared":false,"updated":"2027-01-02T15:01:38.959844+01:00"}');
INSERT INTO "memory" VALUES('m-6b9c33e4','luis',0,'{"id":"m-6b9c33e4","text":"Memory of luis","kind":"fact","about":"","by":"person","owner":"Luis","shared":false,"updated":"2027-01-02T15:01:39.925165+01:00"}');
INSERT INTO "memory" VALUES('m-55902283','eva',0,'{"id":"m-55902283","text":"Memory of eva","kind":"fact","about":"","by":"person","owner":"Eva","shared":false,"updated":"2027-01-02T15:01:40.270731+01:00"}');
INSERT INTO "memory" VALUES('m-7f9bfad0','maria',0,'{"id":"m-7f9bfad0","text":"Memory of maria","kind":"fact","about":"","by":"person","owner":"María","shared":false,"updated":"2027-01-02T15:01:40.910645+01:00"}');
CREATE TABLE "memory_change" ("id" INTEGER NOT NULL PRIMARY KEY, "draft" TEXT NOT NULL, "memory" TEXT NOT NULL, "applied" INTEGER NOT NULL, "body" TEXT NOT NULL);
CREATE TABLE "model_call" ("id" INTEGER NOT NULL PRIMARY KEY, "run" TEXT NOT NULL, "fingerprint" TEXT, "started" TEXT NOT NULL, "step" TEXT NOT NULL, "role" TEXT NOT NULL, "model" TEXT NOT NULL, "outcome" TEXT NOT NULL, "stop_reason" TEXT, "allowance" INTEGER NOT NULL, "input_tokens" INTEGER NOT NULL, "output_tokens" INTEGER NOT NULL, "usd" REAL, "seconds" REAL, "request" TEXT NOT NULL, "reply" TEXT, "error" TEXT, signed TEXT);
INSERT INTO "model_call" VALUES(1,'f6d2216f18','7245fa0974a8947534ac66a315a9ea66433750b14a2bc3970e34fc51c233e4b6','2027-01-02T14:01:38.375+00:00','ask','writer','openai:stand-in','ok','stop',2048,5826,3,NULL,0.025,'{}','{"answer":"Hello there."}',NULL,NULL);
INSERT INTO "model_call" VALUES(2,'c949cf8ea6','ad5a38cf71da7fd8a2af4237eca4f9184515e1eb71ef139454a45f29a3aa0a49','2027-01-02T14:01:38.667+00:00','ask','writer','openai:stand-in','ok','stop',2048,5834,3,NULL,0.012,'{}','{"answer":"Hello there."}',NULL,NULL);
INSERT INTO "model_call" VALUES(3,'acac7c62e9','64e87ce705ef364df38380b06e4ae0287baeab11d445cd24aca647c4eeba62d2','2027-01-02T14:01:38.883+00:00','ask','writer','openai:stand-in','ok','stop',2048,5832,3,NULL,0.009,'{}','{"answer":"Hello there."}',NULL,NULL);
INSERT INTO "model_call" VALUES(4,'e820411e5c','3f5be918d494a6c17e8d63528bd4a5696e81bd6d78d4ad0c95fd744ba0f4c148','2027-01-02T14:01:39.834+00:00','ask','writer','openai:stand-in','ok','stop',2048,5830,3,NULL,0.011,'{}','{"answer":"Hello there."}',NULL,NULL);
INSERT INTO "model_call" VALUES(5,'198963f450','b17a725f4d99c7029a4b3830a080a10571e853790dde8e2ef288c1574d227876','2027-01-02T14:01:40.170+00:00','ask','writer','openai:stand-in','ok','stop',2048,5830,3,NULL,0.014,'{}','{"answer":"Hello there."}',NULL,NULL);
INSERT INTO "model_call" VALUES(6,'1c7fcebfcc','c45af4b997220c9185e58a7ddfb650c15e4fb8745e24c68b6cc27b1406acefc3','2027-01-02T14:01:40.827+00:00','ask','writer','openai:stand-in','ok','stop',2048,5835,3,NULL,0.015,'{}','{"answer":"Hello there."}',NULL,NULL);
CREATE TABLE "project_change_set" ("number" INTEGER NOT NULL PRIMARY KEY, "position" INTEGER, "author" TEXT, "at" INTEGER NOT NULL, "undoes" INTEGER, "undone_by" INTEGER, "body" TEXT NOT NULL);
INSERT INTO "project_change_set" VALUES(1,1,NULL,1798898498511380,NULL,NULL,'{"action":"task add","changes":[{"after":{"type":"Task","id":"t-1","name":"Task of nameless","created":"2027-01-02T14:01:38.511380Z"}}],"named":1}');
INSERT INTO "project_change_set" VALUES(2,2,'Ana',1798898498768270,NULL,NULL,'{"action":"task add","changes":[{"after":{"type":"Task","id":"t-2","name":"Task of boss","created":"2027-01-02T14:01:38.768270Z"}}],"named":1}');
INSERT INTO "project_change_set" VALUES(3,3,'Ana',1798898498779087,NULL,NULL,'{"action":"person add","changes":[{"after":{"type":"Person","id":"p-1","name":"Ana López","zone":"Europe/Madrid"}}],"named":1}');
INSERT INTO "project_change_set" VALUES(4,4,'Ana López',1798898498974717,NULL,NULL,'{"action":"task add","changes":[{"after":{"type":"Task","id":"t-3","name":"Task of lopez","created":"2027-01-02T14:01:38.974717Z"}}],"named":1}');
INSERT INTO "project_change_set" VALUES(5,5,'Ana López',1798898499713130,NULL,NULL,'{"action":"sync","changes":[{"after":{"type":"Event","id":"e-1","name":"Busy","start":"2031-03-10T09:00:00Z","end":"2031-03-10T10:00:00Z","zone":"Europe/Madrid","participants":["p-1"],"outside":{"owner":"p-1","calendar":"0db1da6f6aec6312eed78bf470594aa5-1","hidden":{"name":"Secret of lopez","description":"","place":"","status":"confirmed"}},"created":"2027-01-02T14:01:39.713130Z"}}],"named":1,"forced":true}');
INSERT INTO "project_change_set" VALUES(6,6,'Ana',1798898499725380,NULL,NULL,'{"action":"person add","changes":[{"after":{"type":"Person","id":"p-2","name":"Luis","zone":"Europe/Madrid"}}],"named":1}');
INSERT INTO "project_change_set" VALUES(7,7,'Luis',1798898499959370,NULL,NULL,'{"action":"task add","changes":[{"after":{"type":"Task","id":"t-4","name":"Task of luis","created":"2027-01-02T14:01:39.959370Z"}}],"named":1}');
INSERT INTO "project_change_set" VALUES(8,8,'Luis',1798898500028064,NULL,NULL,'{"action":"sync","changes":[{"after":{"type":"Event","id":"e-2","name":"Busy","start":"2031-03-10T09:00:00Z","end":"2031-03-10T10:00:00Z","zone":"Europe/Madrid","participants":["p-2"],"outside":{"owner":"p-2","calendar":"aef40ae06b244d22384cde574d4cf8a4-2","hidden":{"name":"Secret of luis","description":"","place":"","status":"confirmed"}},"created":"2027-01-02T14:01:40.028064Z"}}],"named":1,"forced":true}');
INSERT INTO "project_change_set" VALUES(9,9,'Ana',1798898500040960,NULL,NULL,'{"action":"person add","changes":[{"after":{"type":"Person","id":"p-3","name":"Eva","zone":"Europe/Madrid"}}],"named":1}');
INSERT INTO "project_change_set" VALUES(10,10,'Eva',1798898500292294,NULL,NULL,'{"action":"task add","changes":[{"after":{"type":"Task","id":"t-5","name":"Task of eva","created":"2027-01-02T14:01:40.292294Z"}}],"named":1}');
INSERT INTO "project_change_set" VALUES(11,11,'Eva',1798898500351801,NULL,NULL,'{"action":"sync","changes":[{"after":{"type":"Event","id":"e-3","name":"Busy","start":"2031-03-10T09:00:00Z","end":"2031-03-10T10:00:00Z","zone":"Europe/Madrid","participants":["p-3"],"outside":{"owner":"p-3","calendar":"fd78490bcb390d52cf9ed512bcb025d5-3","hidden":{"name":"Secret of eva","description":"","place":"","status":"confirmed"}},"created":"2027-01-02T14:01:40.351801Z"}}],"named":1,"forced":true}');
INSERT INTO "project_change_set" VALUES(12,12,'Ana',1798898500369202,NULL,NULL,'{"action":"person edit","changes":[{"before":{"type":"Person","id":"p-3","name":"Eva","zone":"Europe/Madrid"},"after":{"type":"Person","id":"p-3","name":"Evita","zone":"Europe/Madrid"}}],"named":1}');
INSERT INTO "project_change_set" VALUES(13,13,'María',1798898500528910,NULL,NULL,'{"action":"person add","changes":[{"after":{"type":"Person","id":"p-4","name":"María García","zone":"Europe/Madrid"}}],"named":1}');
INSERT INTO "project_change_set" VALUES(14,14,'María',1798898500656173,NULL,NULL,'{"action":"sync","changes":[{"after":{"type":"Event","id":"e-4","name":"Busy","start":"2031-03-10T09:00:00Z","end":"2031-03-10T10:00:00Z","zone":"Europe/Madrid","participants":["p-4"],"outside":{"owner":"p-4","calendar":"43fb2e780823500cedffb8e7121f3549-4","hidden":{"name":"Secret of maria","description":"","place":"","status":"confirmed"}},"created":"2027-01-02T14:01:40.656173Z"}}],"named":1,"forced":true}');
INSERT INTO "project_change_set" VALUES(15,15,'María',1798898500673445,NULL,NULL,'{"action":"event add","changes":[{"after":{"type":"Event","id":"e-5","name":"Huddle","start":"2031-04-07T08:00:00Z","end":"2031-04-07T09:00:00Z","zone":"Europe/Madrid","participants":["p-4"],"created":"2027-01-02T14:01:40.673445Z","repeat":"FREQ=WEEKLY;COUNT=4"}}],"named":1}');
INSERT INTO "project_change_set" VALUES(16,16,'María',1798898500698573,NULL,NULL,'{"action":"event edit","changes":[{"before":{"type":"Event","id":"e-5","name":"Huddle","start":"2031-04-07T08:00:00Z","end":"2031-04-07T09:00:00Z","zone":"Europe/Madrid","participants":["p-4"],"created":"2027-01-02T14:01:40.673445Z","repeat":"FREQ=WEEKLY;COUNT=4"},"after":{"type":"Event","id":"e-5","name":"Huddle","start":"2031-04-07T08:00:00Z","end":"2031-04-07T09:00:00Z","zone":"Europe/Madrid","participants":["p-4"],"created":"2027-01-02T14:01:40.673445Z","repeat":"FREQ=WEEKLY;UNTIL=20310421T075959Z"}},{"after":{"type":"Event","id":"e-6","name":"Huddle","start":"2031-04-21T09:00:00Z","end":"2031-04-21T10:00:00Z","zone":"Europe/Madrid","participants":["p-4"],"created":"2027-01-02T14:01:40.673445Z","repeat":"FREQ=WEEKLY;COUNT=2"}}],"named":2}');
CREATE TABLE "project_counter" ("kind" TEXT NOT NULL PRIMARY KEY, "last" INTEGER NOT NULL);
INSERT INTO "project_counter" VALUES('t',5);
INSERT INTO "project_counter" VALUES('c',16);
INSERT INTO "project_counter" VALUES('p',4);
INSERT INTO "project_counter" VALUES('calendar',4);
INSERT INTO "project_counter" VALUES('e',6);
CREATE TABLE "project_record" ("kind" TEXT NOT NULL, "number" INTEGER NOT NULL, "body" TEXT NOT NULL, "revision" INTEGER NOT NULL, "starts" INTEGER, "ends" INTEGER, PRIMARY KEY ("kind", "number"));
INSERT INTO "project_record" VALUES('t',1,'{"type":"Task","id":"t-1","name":"Task of nameless","created":"2027-01-02T14:01:38.511380Z"}',1,NULL,NULL);
INSERT INTO "project_record" VALUES('t',2,'{"type":"Task","id":"t-2","name":"Task of boss","created":"2027-01-02T14:01:38.768270Z"}',2,NULL,NULL);
INSERT INTO "project_record" VALUES('p',1,'{"type":"Person","id":"p-1","name":"Ana López","zone":"Europe/Madrid"}',3,NULL,NULL);
INSERT INTO "project_record" VALUES('t',3,'{"type":"Task","id":"t-3","name":"Task of lopez","created":"2027-01-02T14:01:38.974717Z"}',4,NULL,NULL);
INSERT INTO "project_record" VALUES('e',1,'{"type":"Event","id":"e-1","name":"Busy","start":"2031-03-10T09:00:00Z","end":"2031-03-10T10:00:00Z","zone":"Europe/Madrid","participants":["p-1"],"outside":{"owner":"p-1","calendar":"0db1da6f6aec6312eed78bf470594aa5-1","hidden":{"name":"Secret of lopez","description":"","place":"","status":"confirmed"}},"created":"2027-01-02T14:01:39.713130Z"}',5,1930899600,1930903200);
INSERT INTO "project_record" VALUES('p',2,'{"type":"Person","id":"p-2","name":"Luis","zone":"Europe/Madrid"}',6,NULL,NULL);
INSERT INTO "project_record" VALUES('t',4,'{"type":"Task","id":"t-4","name":"Task of luis","created":"2027-01-02T14:01:39.959370Z"}',7,NULL,NULL);
INSERT INTO "project_record" VALUES('e',2,'{"type":"Event","id":"e-2","name":"Busy","start":"2031-03-10T09:00:00Z","end":"2031-03-10T10:00:00Z","zone":"Europe/Madrid","participants":["p-2"],"outside":{"owner":"p-2","calendar":"aef40ae06b244d22384cde574d4cf8a4-2","hidden":{"name":"Secret of luis","description":"","place":"","status":"confirmed"}},"created":"2027-01-02T14:01:40.028064Z"}',8,1930899600,1930903200);
INSERT INTO "project_record" VALUES('t',5,'{"type":"Task","id":"t-5","name":"Task of eva","created":"2027-01-02T14:01:40.292294Z"}',10,NULL,NULL);
INSERT INTO "project_record" VALUES('e',3,'{"type":"Event","id":"e-3","name":"Busy","start":"2031-03-10T09:00:00Z","end":"2031-03-10T10:00:00Z","zone":"Europe/Madrid","participants":["p-3"],"outside":{"owner":"p-3","calendar":"fd78490bcb390d52cf9ed512bcb025d5-3","hidden":{"name":"Secret of eva","description":"","place":"","status":"confirmed"}},"created":"2027-01-02T14:01:40.351801Z"}',11,1930899600,1930903200);
INSERT INTO "project_record" VALUES('p',3,'{"type":"Person","id":"p-3","name":"Evita","zone":"Europe/Madrid"}',12,NULL,NULL);
INSERT INTO "project_record" VALUES('p',4,'{"type":"Person","id":"p-4","name":"María García","zone":"Europe/Madrid"}',13,NULL,NULL);
INSERT INTO "project_record" VALUES('e',4,'{"type":"Event","id":"e-4","name":"Busy","start":"2031-03-10T09:00:00Z","end":"2031-03-10T10:00:00Z","zone":"Europe/Madrid","participants":["p-4"],"outside":{"owner":"p-4","calendar":"43fb2e780823500cedffb8e7121f3549-4","hidden":{"name":"Secret of maria","description":"","place":"","status":"confirmed"}},"created":"2027-01-02T14:01:40.656173Z"}',14,1930899600,1930903200);
INSERT INTO "project_record" VALUES('e',5,'{"type":"Event","id":"e-5","name":"Huddle","start":"2031-04-07T08:00:00Z","end":"2031-04-07T09:00:00Z","zone":"Europe/Madrid","participants":["p-4"],"created":"2027-01-02T14:01:40.673445Z","repeat":"FREQ=WEEKLY;UNTIL=20310421T075959Z"}',16,1933315200,1934528399);
INSERT INTO "project_record" VALUES('e',6,'{"type":"Event","id":"e-6","name":"Huddle","start":"2031-04-21T09:00:00Z","end":"2031-04-21T10:00:00Z","zone":"Europe/Madrid","participants":["p-4"],"created":"2027-01-02T14:01:40.673445Z","repeat":"FREQ=WEEKLY;COUNT=2"}',16,1934528400,1935136800);
CREATE TABLE "run" ("id" TEXT NOT NULL PRIMARY KEY, "created" TEXT NOT NULL, "status" TEXT NOT NULL, "seconds" REAL NOT NULL, "body" TEXT NOT NULL);
INSERT INTO "run" VALUES('f6d2216f18','2027-01-02T14:01:35.589610+00:00','done',1.49165382299997872905e+00,'{"kind":"ask","subject":"Chat of nameless","request":{"conversation":"389afaf0","yes":false,"docs":[],"here":["/usr"],"model":null,"in_chat":false,"context":"","streams":false},"models":{"planner":"openai:stand-in","writer":"openai:stand-in","grader":"openai:stand-in","fallback":null},"limits":{"calls":200,"tokens":1000000,"usd":5.0,"seconds":3600.0},"unattended":false,"by":null,"lang":"en","tz":"Europe/Madrid","machine":"host-ed67fe","queued":false,"handed":0.0,"attempts":0,"ticket":0,"out":[],"lap":1,"errand":null,"plan":null,"version":0,"estimate":null,"question":null,"answer":null,"halt":null}');
INSERT INTO "run" VALUES('c949cf8ea6','2027-01-02T14:01:38.595697+00:00','done',1.3415860999998585612e-01,'{"kind":"ask","subject":"Chat of boss","request":{"conversation":"04d8be65","yes":false,"docs":[],"here":["/usr"],"model":null,"in_chat":false,"context":"","streams":false},"models":{"planner":"openai:stand-in","writer":"openai:stand-in","grader":"openai:stand-in","fallback":null},"limits":{"calls":200,"tokens":1000000,"usd":5.0,"seconds":3600.0},"unattended":false,"by":"Ana","lang":"en","tz":"Europe/Madrid","machine":"host-ed67fe","queued":false,"handed":0.0,"attempts":0,"ticket":0,"out":[],"lap":1,"errand":null,"plan":null,"version":0,"estimate":null,"question":null,"answer":null,"halt":null}');
INSERT INTO "run" VALUES('acac7c62e9','2027-01-02T14:01:38.791295+00:00','done',1.4314847499986171897e-01,'{"kind":"ask","subject":"Chat of lopez","request":{"conversation":"55de6d73","yes":false,"docs":[],"here":["/usr"],"model":null,"in_chat":false,"context":"","streams":false},"models":{"planner":"openai:stand-in","writer":"openai:stand-in","grader":"openai:stand-in","fallback":null},"limits":{"calls":200,"tokens":1000000,"usd":5.0,"seconds":3600.0},"unattended":false,"by":"Ana López","lang":"en","tz":"Europe/Madrid","machine":"host-ed67fe","queued":false,"handed":0.0,"attempts":0,"ticket":0,"out":[],"lap":1,"errand":null,"plan":null,"version":0,"estimate":null,"question":null,"answer":null,"halt":null}');
INSERT INTO "run" VALUES('e820411e5c','2027-01-02T14:01:39.739841+00:00','done',1.57512840000208598212e-01,'{"kind":"ask","subject":"Chat of luis","request":{"conversation":"6d8edf72","yes":false,"docs":[],"here":["/usr"],"model":null,"in_chat":false,"context":"","streams":false},"models":{"planner":"openai:stand-in","writer":"openai:stand-in","grader":"openai:stand-in","fallback":null},"limits":{"calls":200,"tokens":1000000,"usd":5.0,"seconds":3600.0},"unattended":false,"by":"Luis","lang":"en","tz":"Europe/Madrid","machine":"host-ed67fe","queued":false,"handed":0.0,"attempts":0,"ticket":0,"out":[],"lap":1,"errand":null,"plan":null,"version":0,"estimate":null,"question":null,"answer":null,"halt":null}');
INSERT INTO "run" VALUES('198963f450','2027-01-02T14:01:40.058622+00:00','done',1.76461307000181477633e-01,'{"kind":"ask","subject":"Chat of eva","request":{"conversation":"09425115","yes":false,"docs":[],"here":["/usr"],"model":null,"in_chat":false,"context":"","streams":false},"models":{"planner":"openai:stand-in","writer":"openai:stand-in","grader":"openai:stand-in","fallback":null},"limits":{"calls":200,"tokens":1000000,"usd":5.0,"seconds":3600.0},"unattended":false,"by":"Eva","lang":"en","tz":"Europe/Madrid","machine":"host-ed67fe","queued":false,"handed":0.0,"attempts":0,"ticket":0,"out":[],"lap":1,"errand":null,"plan":null,"version":0,"estimate":null,"question":null,"answer":null,"halt":null}');
INSERT INTO "run" VALUES('1c7fcebfcc','2027-01-02T14:01:40.711022+00:00','done',1.72345074000077147502e-01,'{"kind":"ask","subject":"Chat of maria","request":{"conversation":"437412bd","yes":false,"docs":[],"here":["/usr"],"model":null,"in_chat":false,"context":"","streams":false},"models":{"planner":"openai:stand-in","writer":"openai:stand-in","grader":"openai:stand-in","fallback":null},"limits":{"calls":200,"tokens":1000000,"usd":5.0,"seconds":3600.0},"unattended":false,"by":"María","lang":"en","tz":"Europe/Madrid","machine":"host-ed67fe","queued":false,"handed":0.0,"attempts":0,"ticket":0,"out":[],"lap":1,"errand":null,"plan":null,"version":0,"estimate":null,"question":null,"answer":null,"halt":null}');
CREATE TABLE "run_kept" ("run" TEXT NOT NULL, "kind" TEXT NOT NULL, "key" TEXT NOT NULL, "body" TEXT NOT NULL, PRIMARY KEY ("run", "kind", "key"), FOREIGN KEY ("run") REFERENCES "run" ("id") ON DELETE CASCADE);
INSERT INTO "run_kept" VALUES('f6d2216f18','page','page','{"draft":null,"attempt":0,"said":"Hello there.","committed":false,"failure":null,"remembered":[],"memories":[],"warnings":[],"checked_for_loop_at":1}');
INSERT INTO "run_kept" VALUES('c949cf8ea6','page','page','{"draft":null,"attempt":0,"said":"Hello there.","committed":false,"failure":null,"remembered":[],"memories":[],"warnings":[],"checked_for_loop_at":1}');
INSERT INTO "run_kept" VALUES('acac7c62e9','page','page','{"draft":null,"attempt":0,"said":"Hello there.","committed":false,"failure":null,"remembered":[],"memories":[],"warnings":[],"checked_for_loop_at":1}');
INSERT INTO "run_kept" VALUES('e820411e5c','page','page','{"draft":null,"attempt":0,"said":"Hello there.","committed":false,"failure":null,"remembered":[],"memories":[],"warnings":[],"checked_for_loop_at":1}');
INSERT INTO "run_kept" VALUES('198963f450','page','page','{"draft":null,"attempt":0,"said":"Hello there.","committed":false,"failure":null,"remembered":[],"memories":[],"warnings":[],"checked_for_loop_at":1}');
INSERT INTO "run_kept" VALUES('1c7fcebfcc','page','page','{"draft":null,"attempt":0,"said":"Hello there.","committed":false,"failure":null,"remembered":[],"memories":[],"warnings":[],"checked_for_loop_at":1}');
CREATE TABLE "run_step" ("id" INTEGER NOT NULL PRIMARY KEY, "run" TEXT NOT NULL, "body" TEXT NOT NULL, FOREIGN KEY ("run") REFERENCES "run" ("id") ON DELETE CASCADE);
INSERT INTO "run_step" VALUES(1,'f6d2216f18','{"at":"2027-01-02T15:01:38.301+01:00","strand":"assistant","label":"Rumbo","stage":{"en":"thinking","es":"pensando"},"details":[],"finished":false}');
INSERT INTO "run_step" VALUES(2,'c949cf8ea6','{"at":"2027-01-02T15:01:38.649+01:00","strand":"assistant","label":"Rumbo","stage":{"en":"thinking","es":"pensando"},"details":[],"finished":false}');
INSERT INTO "run_step" VALUES(3,'acac7c62e9','{"at":"2027-01-02T15:01:38.869+01:00","strand":"assistant","label":"Rumbo","stage":{"en":"thinking","es":"pensando"},"details":[],"finished":false}');
INSERT INTO "run_step" VALUES(4,'e820411e5c','{"at":"2027-01-02T15:01:39.813+01:00","strand":"assistant","label":"Rumbo","stage":{"en":"thinking","es":"pensando"},"details":[],"finished":false}');
INSERT INTO "run_step" VALUES(5,'198963f450','{"at":"2027-01-02T15:01:40.149+01:00","strand":"assistant","label":"Rumbo","stage":{"en":"thinking","es":"pensando"},"details":[],"finished":false}');
INSERT INTO "run_step" VALUES(6,'1c7fcebfcc','{"at":"2027-01-02T15:01:40.807+01:00","strand":"assistant","label":"Rumbo","stage":{"en":"thinking","es":"pensando"},"details":[],"finished":false}');
CREATE TABLE "schema_migration" ("id" INTEGER NOT NULL PRIMARY KEY, "name" VARCHAR(255) NOT NULL, "applied" DATETIME NOT NULL);
INSERT INTO "schema_migration" VALUES(1,'0001_ledger','2027-01-02 14:01:35.084028');
INSERT INTO "schema_migration" VALUES(2,'0002_runs','2027-01-02 14:01:35.088455');
INSERT INTO "schema_migration" VALUES(3,'0003_project','2027-01-02 14:01:35.095180');
INSERT INTO "schema_migration" VALUES(4,'0004_sync','2027-01-02 14:01:35.096408');
INSERT INTO "schema_migration" VALUES(5,'0005_conversations','2027-01-02 14:01:35.103440');
INSERT INTO "schema_migration" VALUES(6,'0006_memory','2027-01-02 14:01:35.107147');
INSERT INTO "schema_migration" VALUES(7,'0008_accounts','2027-01-02 14:01:35.109043');
INSERT INTO "schema_migration" VALUES(8,'0009_uploads','2027-01-02 14:01:35.117927');
INSERT INTO "schema_migration" VALUES(9,'0010_mcp','2027-01-02 14:01:35.122712');
CREATE TABLE "sync_calendar" ("id" TEXT NOT NULL PRIMARY KEY, "owner" TEXT NOT NULL, "body" TEXT NOT NULL);
INSERT INTO "sync_calendar" VALUES('0db1da6f6aec6312eed78bf470594aa5','p-1','{"id":"0db1da6f6aec6312eed78bf470594aa5","number":1,"owner":"p-1","name":"lopez","kind":"url","address":"127.0.0.1","user":"","read_only":true,"cursor":null,"synced":"2027-01-02T15:01:39.713130+01:00"}');
INSERT INTO "sync_calendar" VALUES('aef40ae06b244d22384cde574d4cf8a4','p-2','{"id":"aef40ae06b244d22384cde574d4cf8a4","number":2,"owner":"p-2","name":"luis","kind":"url","address":"127.0.0.1","user":"","read_only":true,"cursor":null,"synced":"2027-01-02T15:01:40.028064+01:00"}');
INSERT INTO "sync_calendar" VALUES('fd78490bcb390d52cf9ed512bcb025d5','p-3','{"id":"fd78490bcb390d52cf9ed512bcb025d5","number":3,"owner":"p-3","name":"eva","kind":"url","address":"127.0.0.1","user":"","read_only":true,"cursor":null,"synced":"2027-01-02T15:01:40.351801+01:00"}');
INSERT INTO "sync_calendar" VALUES('43fb2e780823500cedffb8e7121f3549','p-4','{"id":"43fb2e780823500cedffb8e7121f3549","number":4,"owner":"p-4","name":"maria","kind":"url","address":"127.0.0.1","user":"","read_only":true,"cursor":null,"synced":"2027-01-02T15:01:40.656173+01:00"}');
CREATE TABLE "sync_link" ("calendar" TEXT NOT NULL, "event" TEXT NOT NULL, "body" TEXT NOT NULL, PRIMARY KEY ("calendar", "event"));
INSERT INTO "sync_link" VALUES('0db1da6f6aec6312eed78bf470594aa5','e-1','{"event":"e-1","ours":{"main":{"type":"Event","id":"","name":"Secret of lopez","start":"2031-03-10T09:00:00Z","end":"2031-03-10T10:00:00Z","zone":"Europe/Madrid"}},"remote":{"key":"lopez","version":"","mark":"0e66633604475ead7445c5e5f987d645","raw":"","entry":{"main":{"type":"Event","id":"","name":"Secret of lopez","start":"2031-03-10T09:00:00Z","end":"2031-03-10T10:00:00Z","zone":"Europe/Madrid"}}}}');
INSERT INTO "sync_link" VALUES('aef40ae06b244d22384cde574d4cf8a4','e-2','{"event":"e-2","ours":{"main":{"type":"Event","id":"","name":"Secret of luis","start":"2031-03-10T09:00:00Z","end":"2031-03-10T10:00:00Z","zone":"Europe/Madrid"}},"remote":{"key":"luis","version":"","mark":"c5ff177a86e82441f93e3772da700d5f","raw":"","entry":{"main":{"type":"Event","id":"","name":"Secret of luis","start":"2031-03-10T09:00:00Z","end":"2031-03-10T10:00:00Z","zone":"Europe/Madrid"}}}}');
INSERT INTO "sync_link" VALUES('fd78490bcb390d52cf9ed512bcb025d5','e-3','{"event":"e-3","ours":{"main":{"type":"Event","id":"","name":"Secret of eva","start":"2031-03-10T09:00:00Z","end":"2031-03-10T10:00:00Z","zone":"Europe/Madrid"}},"remote":{"key":"eva","version":"","mark":"02b15ef87562676a8a42f33af9a0ca6a","raw":"","entry":{"main":{"type":"Event","id":"","name":"Secret of eva","start":"2031-03-10T09:00:00Z","end":"2031-03-10T10:00:00Z","zone":"Europe/Madrid"}}}}');
INSERT INTO "sync_link" VALUES('43fb2e780823500cedffb8e7121f3549','e-4','{"event":"e-4","ours":{"main":{"type":"Event","id":"","name":"Secret of maria","start":"2031-03-10T09:00:00Z","end":"2031-03-10T10:00:00Z","zone":"Europe/Madrid"}},"remote":{"key":"maria","version":"","mark":"94aec9fbed989ece189a7e172c9cf416","raw":"","entry":{"main":{"type":"Event","id":"","name":"Secret of maria","start":"2031-03-10T09:00:00Z","end":"2031-03-10T10:00:00Z","zone":"Europe/Madrid"}}}}');
CREATE TABLE "uploaded_file" ("upload" TEXT NOT NULL, "position" INTEGER NOT NULL, "person" TEXT NOT NULL, "name" TEXT NOT NULL, "created" TEXT NOT NULL, "content" BLOB NOT NULL, PRIMARY KEY ("upload", "position"));
INSERT INTO "uploaded_file" VALUES('upload:72853876e263a1ca65f62be19ecd2792',0,'','Upload of nameless.md','2027-01-02T14:01:38.499698+00:00',X'6E616D656C657373');
INSERT INTO "uploaded_file" VALUES('upload:32a345efc2a2e6c2b12c2e523b652ce2',0,'Ana','Upload of boss.md','2027-01-02T14:01:38.759738+00:00',X'626F7373');
INSERT INTO "uploaded_file" VALUES('upload:6cff0565e178ff17ec8bded8d439c728',0,'Ana López','Upload of lopez.md','2027-01-02T14:01:38.967324+00:00',X'6C6F70657A');
INSERT INTO "uploaded_file" VALUES('upload:ad31410a7160f65d43dc940c5ef88ed6',0,'Luis','Upload of luis.md','2027-01-02T14:01:39.946509+00:00',X'6C756973');
INSERT INTO "uploaded_file" VALUES('upload:d6617ebd9d9fa0037d321aa6c80f922a',0,'Eva','Upload of eva.md','2027-01-02T14:01:40.281794+00:00',X'657661');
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
