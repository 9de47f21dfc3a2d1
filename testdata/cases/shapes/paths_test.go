package shapes_test

import (
	"testing"

	"example.com/cases/shapes/api/v1/watches"
)

func TestFieldsPaths(t *testing.T) {
	checkRows(t, watches.RouteAllPredicate(), "",
		row{`{}`, `{'kind':'A','apiVersion':'v1','metadata':{'resourceVersion':'2','managedFields':[{}]}}`, same},
		row{`{}`, `{'metadata':{'generation':2},'spec':{'host':'a'},'status':{'conditions':[{}]}}`, "metadata.generation spec.host status.conditions"})
	checkRows(t, watches.RouteDotPredicate(), "",
		row{`{}`, `{'spec':{'host':'a'}}`, "spec.host"},
		row{`{}`, `{'metadata':{'labels':{'a':'b'}},'spec':{'tls':{}}}`, same})
	checkRows(t, watches.RoutePointerPredicate(), "spec.tls",
		row{`null`, `{}`, "spec.tls.secret"},
		row{`{}`, `{'secret':'a'}`, "spec.tls.secret"},
		row{`{}`, `{'strict':true}`, same})
	checkRows(t, watches.RouteStructPredicate(), "spec.tls",
		row{`null`, `{}`, "spec.tls"},
		row{`{}`, `{'strict':true}`, "spec.tls.strict"})
	checkRows(t, watches.RouteInlinePredicate(), "spec",
		row{`{}`, `{'bonus':0}`, "spec.bonus"},
		row{`{'bonus':0}`, `{'bonus':1}`, "spec.bonus"},
		row{`{}`, `{'host':'a'}`, same})
	checkRows(t, watches.RouteEachPredicate(), "spec.rules",
		row{`null`, `[]`, same},
		row{`[]`, `[{}]`, "spec.rules[*].path"},
		row{`[{'path':'a'},{'path':'b'}]`, `[{'path':'b'},{'path':'a'}]`, "spec.rules[*].path"},
		row{`[{'path':'a'}]`, `[{'path':'a','weight':1}]`, same})
	checkRows(t, watches.RouteEachPointerPredicate(), "spec.rules",
		row{`[{}]`, `[{'tls':{}}]`, "spec.rules[*].tls.secret"},
		row{`[{'tls':{}},{}]`, `[{},{'tls':{}}]`, "spec.rules[*].tls.secret"},
		row{`[{'tls':{}}]`, `[{'tls':{'strict':true}}]`, same})
	checkRows(t, watches.RouteEachValuePredicate(), "spec.backends",
		row{`null`, `{}`, same},
		row{`{'a':{}}`, `{'b':{}}`, "spec.backends[*].path"},
		row{`{'a':{}}`, `{'a':{'path':'a'}}`, "spec.backends[*].path"},
		row{`{'a':{}}`, `{'a':{'weight':1}}`, same})
	checkRows(t, watches.RouteKeyPredicate(), "spec.data",
		row{`null`, `{'tls.crt':''}`, `spec.data["tls.crt"]`},
		row{`{'tls.crt':'a'}`, `{'tls.crt':'b'}`, `spec.data["tls.crt"]`},
		row{`null`, `{'tls.crt2':'a'}`, same})
	checkRows(t, watches.RouteKeyFieldPredicate(), "spec.backends",
		row{`{}`, `{'main':{}}`, `spec.backends["main"].path`},
		row{`{'main':{}}`, `{'main':{'path':'a'}}`, `spec.backends["main"].path`},
		row{`{'main':{}}`, `{'main':{'weight':1},'other':{'path':'a'}}`, same})
	const prefix = `metadata.annotations["example.com/*"]`
	checkRows(t, watches.RoutePrefixPredicate(), "metadata.annotations",
		row{`null`, `{'example.com/a':''}`, prefix},
		row{`{'example.com/a':''}`, `{'example.com/b':''}`, prefix},
		row{`{'example.com/a':'1'}`, `{'example.com/a':'2'}`, prefix},
		row{`{'example.com/a':'1','x':'1'}`, `{'example.com/a':'1','example.com':'2'}`, same})
	selected := func(path string) []row {
		return []row{
			{`[]`, `[{'type':'Ready'}]`, path},
			{`[{'type':'Ready','status':'True'}]`, `[{'type':'Ready','status':'False'}]`, path},
			{`[{'type':'Ready'}]`, `[{'type':'Ready'},{'type':'Ready'}]`, path},
			{`[{'type':'Ready'}]`, `[{'type':'Other','status':'True'},{'type':'Ready','reason':'a'}]`, same},
			{`null`, `[{'type':'Other'}]`, same},
		}
	}
	checkRows(t, watches.RouteSelectPredicate(), "status.conditions", selected("status.conditions[type=Ready].status")...)
	checkRows(t, watches.RouteShortPredicate(), "status.conditions", selected("status.conditions[Ready].status")...)
	checkRows(t, watches.RouteTwoPredicate(), "spec.rules",
		row{`[{}]`, `[{'path':'a'}]`, "spec.rules[*].path"},
		row{`[{}]`, `[{'weight':1}]`, "spec.rules[*].weight"},
		row{`[{}]`, `[{'tls':{}}]`, same})
}

func TestIgnorePaths(t *testing.T) {
	checkRows(t, watches.RouteIgnoreFieldPredicate(), "spec",
		row{`{'tls':{}}`, `{'host':'a','tls':{'secret':'a'}}`, same},
		row{`{}`, `{'tls':{'secret':'a'}}`, "spec.tls"},
		row{`{'tls':{}}`, `{'tls':{'strict':true}}`, "spec.tls"},
		row{`{'rules':[{'tls':{}}]}`, `{'rules':[{'tls':{'secret':'a'}}]}`, "spec.rules"})
	checkRows(t, watches.RouteIgnoreInListPredicate(), "spec",
		row{`{'rules':[{}]}`, `{'rules':[{'weight':1}]}`, same},
		row{`{'rules':[{}]}`, `{'rules':[{'path':'a'}]}`, "spec.rules"},
		row{`{}`, `{'rules':[{'weight':1}]}`, "spec.rules"},
		row{`{'backends':{'a':{}}}`, `{'backends':{'a':{'weight':1}}}`, "spec.backends"})
	checkRows(t, watches.RouteIgnoreInMapPredicate(), "spec.backends",
		row{`{'a':{},'main':{}}`, `{'a':{'weight':1},'main':{'path':'a','weight':1}}`, same},
		row{`{'a':{}}`, `{'a':{'path':'a'}}`, "spec.backends"},
		row{`{'main':{}}`, `{'main':{'tls':{}}}`, "spec.backends"},
		row{`{}`, `{'main':{}}`, "spec.backends"})
	checkRows(t, watches.RouteIgnoreKeysPredicate(), "",
		row{`{}`, `{'metadata':{'annotations':{'example.com/a':'1'}},'spec':{'data':{'tls.crt':'a'}}}`, same},
		row{`{}`, `{'metadata':{'annotations':{'example.com':''}},'spec':{'data':{'tls.crt2':''}}}`, "metadata.annotations spec.data"},
		row{`{'spec':{'data':{'tls.crt':''}}}`, `{'spec':{'data':{'a':''}}}`, "spec.data"})
	checkRows(t, watches.RouteIgnoreItemsPredicate(), "status.conditions",
		row{`[{'type':'Ready'}]`, `[{'type':'Noisy'},{'type':'Ready','message':'a'}]`, same},
		row{`[{'type':'Ready'}]`, `[{'type':'Ready','reason':'a'}]`, "status.conditions"},
		row{`[{'type':'Other'}]`, `[{'type':'Other','message':'a'}]`, "status.conditions"},
		row{`[{'type':'Ready'}]`, `[{'type':'Other'}]`, "status.conditions"},
		row{`[{'type':'Noisy'}]`, `[{'type':'Other'}]`, "status.conditions"})
	checkRows(t, watches.RouteIgnoreForeignPredicate(), "spec.pod",
		row{`{'containers':[{'env':[{}]}]}`, `{'containers':[{'env':[{'value':'a'}]}]}`, same},
		row{`{'containers':[{'env':[{}]}]}`, `{'containers':[{'env':[{'name':'a'}]}]}`, "spec.pod"},
		row{`{'initContainers':[{'env':[{}]}]}`, `{'initContainers':[{'env':[{'value':'a'}]}]}`, "spec.pod"})
	checkRows(t, watches.RouteIgnoreRecursivePredicate(), "spec.tree",
		row{`{'children':[{}]}`, `{'children':[{'note':'a'}]}`, same},
		row{`{}`, `{'note':'a'}`, "spec.tree"},
		row{`{'children':[{'children':[{}]}]}`, `{'children':[{'children':[{'note':'a'}]}]}`, "spec.tree"})
}

func TestUnorderedPaths(t *testing.T) {
	checkRows(t, watches.RouteUnorderedPredicate(), "spec.rules",
		row{`[{'path':'a','methods':['x','y']},{'path':'b'}]`, `[{'path':'b','methods':[]},{'path':'a','methods':['y','x']}]`, same},
		row{`[{'path':'a'},{'path':'a'},{'path':'b'}]`, `[{'path':'a'},{'path':'b'},{'path':'b'}]`, "spec.rules"},
		row{`[{'path':'a','weight':1},{'path':'b'}]`, `[{'path':'b','weight':1},{'path':'a'}]`, "spec.rules"},
		row{`[{}]`, `[{},{}]`, "spec.rules"})
	checkRows(t, watches.RouteUnorderedInMapPredicate(), "spec",
		row{`{'backends':{'a':{'methods':['x','y']}}}`, `{'backends':{'a':{'methods':['y','x']}}}`, same},
		row{`{'backends':{'a':{'methods':['x','y']}}}`, `{'backends':{'a':{'methods':['y','y']}}}`, "spec.backends"},
		row{`{'rules':[{'methods':['x','y']}]}`, `{'rules':[{'methods':['y','x']}]}`, "spec.rules"})
	const ab, ba = `[{'name':'a','value':'1'},{'name':'b'}]`, `[{'name':'b'},{'name':'a','value':'1'}]`
	checkRows(t, watches.RouteUnorderedForeignPredicate(), "spec.pod",
		row{`{'containers':[{'env':` + ab + `}]}`, `{'containers':[{'env':` + ba + `}]}`, same},
		row{`{'containers':[{'env':` + ab + `}]}`, `{'containers':[{'env':[{'name':'b'},{'name':'a'}]}]}`, "spec.pod"},
		row{`{'initContainers':[{'env':` + ab + `}]}`, `{'initContainers':[{'env':` + ba + `}]}`, "spec.pod"},
		row{`{'tolerations':[{'tolerationSeconds':1},{}]}`, `{'tolerations':[{},{'tolerationSeconds':1}]}`, same})
	checkRows(t, watches.RouteUnorderedRecursivePredicate(), "spec.tree",
		row{`{'children':[{'tags':['a','b']}]}`, `{'children':[{'tags':['b','a']}]}`, same},
		row{`{'tags':['a','b']}`, `{'tags':['b','a']}`, "spec.tree"},
		row{`{'children':[{'children':[{'tags':['a','b']}]}]}`, `{'children':[{'children':[{'tags':['b','a']}]}]}`, "spec.tree"})
	checkRows(t, watches.RouteUnorderedIgnorePredicate(), "spec.rules",
		row{`[{'path':'a','weight':1},{'path':'b'}]`, `[{'path':'b','weight':2},{'path':'a'}]`, same},
		row{`[{'path':'a'},{'path':'b'}]`, `[{'path':'b'},{'path':'c'}]`, "spec.rules"})
	checkRows(t, watches.RouteUnorderedItemsPredicate(), "status.conditions",
		row{`[{'type':'Ready'},{'type':'A'}]`, `[{'type':'A'},{'type':'Noisy'},{'type':'Ready','message':'a'}]`, same},
		row{`[{'type':'Ready'},{'type':'A'}]`, `[{'type':'A','message':'a'},{'type':'Ready'}]`, "status.conditions"},
		row{`[{'type':'Ready'},{'type':'A'}]`, `[{'type':'Noisy'},{'type':'Ready'}]`, "status.conditions"})
	checkRows(t, watches.RouteUnorderedPartPredicate(), "status.conditions",
		row{`[{'type':'A','status':'True'},{'type':'B','status':'False'}]`, `[{'type':'B','status':'False','reason':'a'},{'type':'A','status':'True'}]`, same},
		row{`[{'type':'A','status':'True'}]`, `[{'type':'A','status':'False'}]`, "status.conditions[*].status"})
}
