package main

import (
	"go/token"
	"go/types"
	"strings"
)

const (
	module      = "github.com/inferencex/ixw"
	outlinePath = "outline"
)

// An outline is a package as its users see it. Each exported type has its members, even behind an alias,
// and every mention of a named type is only its name. The module's own types all seem to be in one package,
// so that apidiff takes a move for no change.
type outline struct {
	own       *types.Package
	mentioned map[string]*types.Package
}

func outlineOf(p *types.Package) *types.Package {
	o := outline{own: types.NewPackage(outlinePath, p.Name()), mentioned: map[string]*types.Package{}}
	for _, name := range p.Scope().Names() {
		if object := p.Scope().Lookup(name); object.Exported() {
			o.own.Scope().Insert(o.declare(object))
		}
	}
	return o.own
}

func (o outline) declare(object types.Object) types.Object {
	switch object := object.(type) {
	case *types.Const:
		return types.NewConst(token.NoPos, o.own, object.Name(), o.convert(object.Type()), object.Val())
	case *types.Func:
		return types.NewFunc(token.NoPos, o.own, object.Name(), o.signature(nil, object.Signature()))
	case *types.TypeName:
		return o.declareType(object.Name(), object.Type())
	}
	return types.NewVar(token.NoPos, o.own, object.Name(), o.convert(object.Type()))
}

func (o outline) declareType(name string, original types.Type) *types.TypeName {
	declared := types.NewTypeName(token.NoPos, o.own, name, nil)
	named := types.NewNamed(declared, o.convert(original.Underlying()), nil)
	ofValue := types.NewMethodSet(original)
	for selected := range types.NewMethodSet(types.NewPointer(original)).Methods() {
		method := selected.Obj().(*types.Func)
		if !method.Exported() {
			continue
		}
		receiver := types.NewParam(token.NoPos, o.own, "", named)
		if ofValue.Lookup(nil, method.Name()) == nil {
			receiver = types.NewParam(token.NoPos, o.own, "", types.NewPointer(named))
		}
		named.AddMethod(types.NewFunc(token.NoPos, o.own, method.Name(), o.signature(receiver, method.Signature())))
	}
	return declared
}

func (o outline) convert(t types.Type) types.Type {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		return o.mention(t)
	case *types.Pointer:
		return types.NewPointer(o.convert(t.Elem()))
	case *types.Slice:
		return types.NewSlice(o.convert(t.Elem()))
	case *types.Array:
		return types.NewArray(o.convert(t.Elem()), t.Len())
	case *types.Chan:
		return types.NewChan(t.Dir(), o.convert(t.Elem()))
	case *types.Map:
		return types.NewMap(o.convert(t.Key()), o.convert(t.Elem()))
	case *types.Signature:
		return o.signature(nil, t)
	case *types.Struct:
		return o.structure(t)
	default:
		return t
	}
}

func (o outline) mention(t *types.Named) types.Type {
	if t.Obj().Pkg() == nil { // error
		return t
	}
	path := t.Obj().Pkg().Path()
	if strings.HasPrefix(path, module+"/") {
		path = "ixw"
	}
	if o.mentioned[path] == nil {
		o.mentioned[path] = types.NewPackage(path, path[strings.LastIndex(path, "/")+1:])
	}
	name := types.NewTypeName(token.NoPos, o.mentioned[path], t.Obj().Name(), nil)
	if known := o.mentioned[path].Scope().Insert(name); known != nil {
		return known.Type()
	}
	return types.NewNamed(name, asComparableAs(t), nil)
}

// asComparableAs returns an empty type that == takes only if it takes t.
func asComparableAs(t types.Type) types.Type {
	empty := types.NewStruct(nil, nil)
	if types.Comparable(t) {
		return empty
	}
	return types.NewSlice(empty)
}

func (o outline) signature(receiver *types.Var, s *types.Signature) *types.Signature {
	return types.NewSignatureType(receiver, nil, nil, o.tuple(s.Params()), o.tuple(s.Results()), s.Variadic())
}

func (o outline) tuple(t *types.Tuple) *types.Tuple {
	var converted []*types.Var
	for v := range t.Variables() {
		converted = append(converted, types.NewParam(token.NoPos, o.own, "", o.convert(v.Type())))
	}
	return types.NewTuple(converted...)
}

func (o outline) structure(s *types.Struct) *types.Struct {
	fields := []*types.Var{types.NewField(token.NoPos, o.own, "_", asComparableAs(s), false)}
	seen := map[string]bool{}
	for queue := []*types.Struct{s}; len(queue) > 0; queue = queue[1:] {
		for field := range queue[0].Fields() {
			if seen[field.Name()] {
				continue
			}
			seen[field.Name()] = true
			if field.Exported() {
				fields = append(fields, types.NewField(token.NoPos, o.own, field.Name(), o.convert(field.Type()), false))
			}
			if promoted, isStruct := pointee(field.Type()).Underlying().(*types.Struct); isStruct && field.Embedded() {
				queue = append(queue, promoted)
			}
		}
	}
	return types.NewStruct(fields, nil)
}

func pointee(t types.Type) types.Type {
	if pointer, isPointer := t.(*types.Pointer); isPointer {
		return pointer.Elem()
	}
	return t
}
