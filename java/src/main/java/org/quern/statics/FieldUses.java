package org.quern.statics;

import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.analysis.Analyzer;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.SourceInterpreter;
import org.objectweb.asm.tree.analysis.SourceValue;

/**
 * What one method does with the values that it reads from the program's static fields. It follows
 * each value through local variables, elements, members and arithmetic.
 */
final class FieldUses extends SourceInterpreter {
  /** The names of the methods that change a collection, a builder, an atomic or a Writable. */
  private static final String CHANGERS = "(add|put|set|remove|clear|append|insert|offer|poll|push"
      + "|pop|merge|compute|load|increment|decrement|getAnd).*";
  /** The names of the methods that return a part of their object, or its value unboxed. */
  private static final String GETTERS = "get|getOrDefault|iterator|next|values|entrySet|\\w+Value";
  /** The descriptors of arrays, collections and maps. */
  private static final String CONTAINERS =
      "\\[.*|Ljava/util/.*(Collection|List|Set|Map|Queue|Deque);";

  /** The fields whose object the method changes. */
  final Set<String> changed = new HashSet<>();
  /** The fields on whose object it calls a method of the program's that assigns a member. */
  final Set<String> perhapsChanged = new HashSet<>();
  /** The fields whose container it gives to another method, which may change that. */
  final Set<String> lent = new HashSet<>();
  /** The fields whose value serves for more than to update that field, as in `count++`. */
  final Set<String> inspected = new HashSet<>();

  private final Program program;
  private final boolean isAccessor;

  FieldUses(Program program, ClassNode owner, MethodNode method) {
    super(ASM9);
    this.program = program;
    isAccessor = program.fieldReturnedBy(method) != null;
    try {
      new Analyzer<>(this).analyze(owner.name, method);
    } catch (AnalyzerException e) {
      throw new IllegalArgumentException("the class " + owner.name + " is damaged", e);
    }
  }

  @Override
  public SourceValue copyOperation(AbstractInsnNode step, SourceValue value) {
    return value;
  }

  @Override
  public SourceValue unaryOperation(AbstractInsnNode step, SourceValue value) {
    SourceValue result = super.unaryOperation(step, value);
    int opcode = step.getOpcode();
    if (isArithmetic(opcode) || opcode == GETFIELD || opcode == CHECKCAST) {
      return derived(result, value, value);
    }
    if (opcode == PUTSTATIC) {
      store(value, Collections.singleton(program.nameOf((FieldInsnNode) step)));
    } else if (!isAccessor) {
      inspected.addAll(fieldsOf(value));
    }
    return result;
  }

  @Override
  public SourceValue binaryOperation(AbstractInsnNode step, SourceValue first, SourceValue second) {
    SourceValue result = super.binaryOperation(step, first, second);
    int opcode = step.getOpcode();
    if (isArithmetic(opcode)) {
      return derived(result, first, second);
    }
    if (opcode == PUTFIELD) {
      change(first, second);
      return result;
    }
    inspected.addAll(fieldsOf(second));
    if (opcode >= IALOAD && opcode <= SALOAD) {
      return derived(result, first, first);
    }
    inspected.addAll(fieldsOf(first));
    return result;
  }

  @Override
  public SourceValue ternaryOperation(
      AbstractInsnNode store, SourceValue array, SourceValue index, SourceValue value) {
    inspected.addAll(fieldsOf(index));
    change(array, value);
    return super.ternaryOperation(store, array, index, value);
  }

  @Override
  public SourceValue naryOperation(AbstractInsnNode step, List<? extends SourceValue> values) {
    SourceValue result = super.naryOperation(step, values);
    int passedOn = step instanceof MethodInsnNode && follow((MethodInsnNode) step, values) ? 1 : 0;
    for (SourceValue argument : values.subList(passedOn, values.size())) {
      inspected.addAll(fieldsOf(argument));
    }
    return passedOn == 1 ? derived(result, values.get(0), values.get(0)) : result;
  }

  /** Notes what a call changes. Returns whether its result stands for its first operand. */
  private boolean follow(MethodInsnNode call, List<? extends SourceValue> operands) {
    noteLent(Type.getArgumentTypes(call.desc), operands);
    if (call.getOpcode() == INVOKESTATIC) {
      return call.name.equals("valueOf") && call.owner.startsWith("java/lang/");
    }
    boolean changes = call.name.matches(CHANGERS) && !call.owner.startsWith("java/math/");
    Set<String> fields = fieldsOf(operands.get(0));
    if (changes) {
      changed.addAll(fields);
    } else if (!fields.isEmpty() && program.assignsMember(call)) {
      perhapsChanged.addAll(fields);
    }
    // A method of the program's own may do anything with its object.
    return (changes || call.name.matches(GETTERS)) && program.find(call.owner) == null;
  }

  private void noteLent(Type[] parameters, List<? extends SourceValue> operands) {
    int first = operands.size() - parameters.length;
    for (int index = 0; index < parameters.length; index++) {
      if (parameters[index].getDescriptor().matches(CONTAINERS)) {
        lent.addAll(fieldsOf(operands.get(first + index)));
      }
    }
  }

  private void change(SourceValue object, SourceValue value) {
    changed.addAll(fieldsOf(object));
    store(value, fieldsOf(object));
  }

  private void store(SourceValue value, Set<String> targets) {
    Set<String> fields = fieldsOf(value);
    fields.removeAll(targets);
    inspected.addAll(fields);
  }

  private Set<String> fieldsOf(SourceValue value) {
    Set<String> fields = new HashSet<>();
    value.insns.forEach(source -> fields.add(program.fieldReadBy(source)));
    fields.remove(null);
    return fields;
  }

  private static SourceValue derived(SourceValue result, SourceValue first, SourceValue second) {
    Set<AbstractInsnNode> sources = new HashSet<>(first.insns);
    sources.addAll(second.insns);
    return new SourceValue(result.size, sources);
  }

  private static boolean isArithmetic(int opcode) {
    return opcode >= Opcodes.IADD && opcode <= Opcodes.I2S;
  }
}
