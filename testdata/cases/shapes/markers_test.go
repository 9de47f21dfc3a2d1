package shapes_test

import (
	"testing"

	"example.com/cases/shapes/api/v1/watches"
)

func TestFieldMarkers(t *testing.T) {
	p := watches.MarkedPredicate()
	checkRows(t, p, "spec",
		row{`{}`, `{'description':'a','notes':{'text':'a'}}`, same},
		row{`{'zones':['a','a','b']}`, `{'zones':['b','a','a']}`, same},
		row{`{'zones':['a','a','b']}`, `{'zones':['a','b','b']}`, "spec.zones"},
		row{`{'zones':['a']}`, `{'zones':['a','a']}`, "spec.zones"},
		row{`{'amounts':['4','0','1Ki','1e20']}`, `{'amounts':['100000000000000000000','1024','0m','4000m']}`, same},
		row{`{'amounts':['4','1']}`, `{'amounts':['1','5']}`, "spec.amounts"},
		row{`{'times':[null,'2024-01-01T12:00:00Z']}`, `{'times':['2024-01-01T13:00:00+01:00',null]}`, same},
		row{`{'documents':[{'a':1,'b':2},1.0]}`, `{'documents':[1,{'b':2,'a':1}]}`, same},
		row{`{'documents':[[1,2],1]}`, `{'documents':[1,[2,1]]}`, "spec.documents"},
		row{`{'weights':[0,1.5]}`, `{'weights':[1.5,-0]}`, same},
		row{`{'optionals':['a',null,'']}`, `{'optionals':['','a',null]}`, same},
		row{`{'optionals':['a',null]}`, `{'optionals':['','a']}`, "spec.optionals"},
		row{`{'row':[1,2],'listOrNil':['a','b']}`, `{'row':[2,1],'listOrNil':['b','a']}`, same},
		row{`{'row':[1,2]}`, `{'row':[2,2],'listOrNil':[]}`, "spec.listOrNil spec.row"},
		row{`{'maps':[{'a':'1'},null]}`, `{'maps':[{},{'a':'1000m'}]}`, same},
		row{`{'slots':['a']}`, `{'slots':['b']}`, same},
		row{`{'slots':['a']}`, `{}`, "spec.slots"})
	checkRows(t, p, "spec.endpoint",
		row{`{'host':'a','ports':[1,2]}`, `{'host':'A','ports':[2,1],'note':'a'}`, same},
		row{`{'host':'a'}`, `{'host':'b'}`, "spec.endpoint"})
	checkRows(t, p, "spec.endpoints",
		row{`[{'host':'a','ports':[1,2]},{'host':'b'}]`, `[{'host':'B','note':'a'},{'host':'A','ports':[2,1]}]`, same},
		row{`[{'host':'a'},{'host':'b'}]`, `[{'host':'b'},{'host':'c'}]`, "spec.endpoints"})
	checkRows(t, p, "spec.outline.parts",
		row{`[{'parts':[{'title':'a'},{'title':'b'}]},{}]`, `[{},{'parts':[{'title':'b','note':'a'},{'title':'a'}]}]`, same},
		row{`[{'parts':[{'title':'a'}]},{}]`, `[{},{'parts':[{'title':'b'}]}]`, "spec.outline"})
	checkRows(t, p, "status",
		row{`{}`, `{'phase':'a'}`, "status.phase"},
		row{`{}`, `{'count':1}`, same})

	checkRows(t, watches.MarkedSpecPredicate(), "",
		row{`{}`, `{'spec':{'description':'a'},'status':{'phase':'a'}}`, same})
	checkRows(t, watches.MarkedNamedPredicate(), "spec",
		row{`{}`, `{'description':'a','notes':{'text':'a'}}`, "spec.description spec.notes.text"},
		row{`{}`, `{'notes':{'author':'a'}}`, same})
}

func TestSubjectsOfOtherPackages(t *testing.T) {
	checkRows(t, watches.SecretPredicate(), "",
		row{`{'data':{'password':'AA=='}}`, `{'data':{'password':'AQ=='}}`, "data"},
		row{`{}`, `{'data':{},'metadata':{'labels':{}}}`, same},
		row{`{'metadata':{'labels':{'a':''}}}`, `{'metadata':{'labels':{'b':''}}}`, "metadata.labels"})
	checkRows(t, watches.DeploymentPredicate(), "",
		row{`{}`, `{'spec':{'replicas':0}}`, "spec.replicas"},
		row{`{}`, `{'status':{'observedGeneration':2,'replicas':1}}`, same})
	checkRows(t, watches.NodePredicate(), "status.conditions",
		row{`[{'lastHeartbeatTime':'2024-01-01T12:00:00Z'}]`, `[{'lastHeartbeatTime':'2024-01-01T12:00:10Z'}]`, same},
		row{`[{'status':'True'}]`, `[{'status':'False'}]`, "status.conditions"})
	checkRows(t, watches.SettingsPredicate(), "data",
		row{`{}`, `{'mode':''}`, `data["mode"]`},
		row{`{}`, `{'other':'a'}`, same})
}
